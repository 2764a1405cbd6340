"""Influence: the paper's experiment, with everyone else's opinion taken from held-out ratings."""

from scoring.methods.evaluation.bench import Bench
from scoring.methods.evaluation.bootstrap import Resamples
from scoring.methods.evaluation.comparison import Comparison
from scoring.methods.evaluation.results import Measure, Result
from scoring.methods.evaluation.splits import split_ratings
from scoring.methods.influence.standing import ALL, TOP_TEN
from scoring.methods.items.scale import Scale
from scoring.methods.metrics import mae

GAP = Measure("gap", "distance from others’ ratings", "lower")
ADVICE = "Import ratings on a scale, with several for each item."


def evaluate(bench: Bench) -> Result:
    training, held, sentence = split_ratings(bench.data, bench.cutting_time(bench.data.ratings["time"]), bench.random)
    scale = Scale.of(bench.data.ratings["rating"].to_numpy(), bench.settings["items"])
    later, earlier = (
        rows.assign(rating=scale.known(rows["rating"].to_numpy())).dropna(subset="rating")
        for rows in (bench.data.ratings[held], training.ratings)
    )
    others = later.groupby("item")["rating"].mean()
    bench.require(others.index, ADVICE)
    rated = earlier[earlier["item"].isin(others.index)]
    opinions = {}
    for name, method in bench.fits(training):
        leaders = method.table(TOP_TEN)
        opinions[name] = rated[rated["user"].isin(leaders.loc[leaders["category"] == ALL, "user"])]
    items = [item for rows in opinions.values() for item in rows["item"]]
    bench.require(items, ADVICE)
    resamples = Resamples(items, bench.random)
    about = "How far the ratings of each method’s top ten people lie from the mean held-out rating of the same items."
    comparison = Comparison("top-ten", "The top ten", f"{about} Measured on {len(resamples):,} items.")
    for name, rows in opinions.items():
        comparison.add(name, GAP, resamples.metric(mae, rows["item"], others[rows["item"]], rows["rating"]))
    return bench.result(comparison.verdict(bench.task, GAP, len(resamples), "items"), sentence, [comparison])

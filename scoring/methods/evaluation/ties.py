"""Tie strength: people's own scores, held out by person. With too few, whom they go on to interact with."""

import numpy as np
import pandas as pd

from scoring.methods.base import Ranker
from scoring.methods.community import Community
from scoring.methods.evaluation.bench import Bench, CannotEvaluate
from scoring.methods.evaluation.bootstrap import Resamples
from scoring.methods.evaluation.comparison import FEWEST_TO_WIN, Comparison
from scoring.methods.evaluation.results import Measure, Result
from scoring.methods.evaluation.splits import fold_count, sampled, until
from scoring.methods.metrics import f1_at, ndcg, paper_ndcg
from scoring.methods.ties.network import Network

METRICS = {Measure("ndcg", "NDCG"): ndcg, Measure("paper_ndcg", "Paper’s NDCG"): paper_ndcg, Measure("f1", "F1"): f1_at}
LENGTHS = (1, 3, 5, 10, 15, 20, 30, 40, 50)
MOST_PEOPLE = 2000  # each brings all their friends, and is measured at every length. Bound
ADVICE = f"Collect friend scores from {FEWEST_TO_WIN} people or more, or import interactions with times."

Answers = dict[str, pd.DataFrame]  # by method: `user`, `friend`, `grade` and `score`


def evaluate(bench: Bench) -> Result:
    asked, answers, sentence = _best_evidence(bench)
    resamples, longest = Resamples(asked["user"], bench.random), asked.groupby("user").size().max()
    about = "How well each person’s friends are ordered. The paper’s NDCG only reorders the true top n, which flatters."
    comparison = Comparison("order", "The order of friends", f"{about} Measured on {len(resamples):,} people.")
    about = "The tie-strength paper’s experiment. Precision and recall equal F1, since both lists have n friends."
    curves = Comparison("lengths", "Against the length of the list", about, "n")
    top = bench.design.top
    at_top = {measure: Measure(measure.name, f"{measure.title}@{top}") for measure in METRICS}
    for name, rows in answers.items():
        for measure, metric in METRICS.items():
            columns = rows["user"], rows["grade"], rows["score"]
            comparison.add(name, at_top[measure], resamples.mean(metric(*columns, top)))
            for length in (length for length in LENGTHS if length <= longest):
                curves.add(name, measure, resamples.mean(metric(*columns, length)), length)
    verdict = comparison.verdict(bench.task, next(iter(at_top.values())), len(resamples), "people")
    return bench.result(verdict, sentence, [comparison, curves])


def _best_evidence(bench: Bench) -> tuple[pd.DataFrame, Answers, str]:
    """Friend scores, unless they are too few for a verdict and later interactions can stand in."""
    if bench.design.split == "time":
        return _against_later_interactions(bench)
    asked = _rankable(bench.data.tie_scores.rename(columns={"score": "grade"}), bench)
    if (scorers := asked["user"].nunique()) < FEWEST_TO_WIN:
        try:
            return _against_later_interactions(bench)
        except CannotEvaluate:
            bench.require(asked["user"], ADVICE)
    _hold_out(bench, bench.data.with_tables(tie_scores=bench.data.tie_scores[:0]), asked)
    answers = bench.cross_validate("tie_scores", "user", asked, _scored)
    return asked, answers, f"The friend scores of {scorers:,} people are held out in {fold_count(bench.data)} folds."


def _against_later_interactions(bench: Bench) -> tuple[pd.DataFrame, Answers, str]:
    interactions = bench.data.interactions
    if not (moment := bench.cutting_time(interactions["time"])):
        raise CannotEvaluate(ADVICE)
    training = until(bench.data, moment)
    later = interactions[interactions["time"] > moment].groupby(["user", "to_user"])["count"].sum()
    people = later.index.unique("user").to_numpy()
    rows, friends = Network.of(training).friends[people].nonzero()
    counts = later.reindex(pd.MultiIndex.from_arrays([people[rows], friends]), fill_value=0).to_numpy()
    # NDCG's gain is 2^grade - 1, so this grade makes it the count.
    asked = _rankable(pd.DataFrame({"user": people[rows], "friend": friends, "grade": np.log2(1 + counts)}), bench)
    bench.require(asked["user"], ADVICE)
    bench.notes.append(
        f"Later interactions only stand in for closeness. {FEWEST_TO_WIN} people’s friend scores would measure it."
    )
    _hold_out(bench, training, asked)
    answers = {name: _scored(method, asked) for name, method in bench.fits(training)}
    return asked, answers, f"The {later.sum():,} interactions after {moment:%Y-%m-%d %H:%M} are held out."


def _hold_out(bench: Bench, training: Community, asked: pd.DataFrame) -> None:
    bench.hold_out(training, asked.rename(columns={"friend": "candidate"}))


def _rankable(graded: pd.DataFrame, bench: Bench) -> pd.DataFrame:
    """Any order is right for someone whose friends all have one grade."""
    varied = graded.groupby("user")["grade"].transform("nunique") > 1
    return sampled(graded[varied], "user", bench.random, MOST_PEOPLE)


def _scored(method: Ranker, pairs: pd.DataFrame) -> pd.DataFrame:
    return pairs.assign(score=method.predict(pairs["user"].to_numpy(), pairs["friend"].to_numpy())["score"])

"""The feed: how high it put the post that a reader went on to interact with, among those that there were."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd

from scoring.methods.evaluation.bench import FITTING_SHARE, Bench, CannotEvaluate
from scoring.methods.evaluation.bootstrap import Resamples
from scoring.methods.evaluation.comparison import Comparison
from scoring.methods.evaluation.results import Measure, Result
from scoring.methods.evaluation.splits import MOST_MEASURED, until
from scoring.methods.feed.blend import blended, spread
from scoring.methods.feed.posts import EPOCH, Posts, reactions
from scoring.methods.feed.replay import Visit, first_reactions, replay

ADVICE = "Import more interactions that have a time and name a post."


def evaluate(bench: Bench) -> Result:
    """The blends are learned before the cut. After it, the site is taken to be scored again as it goes."""
    if bench.design.split == "random" or bench.design.given:
        raise ValueError("A feed is measured visit by visit, so it takes no random split and no predictions.")
    data, top = bench.data, bench.design.top
    rows = reactions(data, bench.context.now)
    days = rows.drop_duplicates(["user", "post"])["day"]
    if not (moment := bench.cutting_time(EPOCH + pd.to_timedelta(days, unit="D"))):
        raise CannotEvaluate(ADVICE)
    methods = dict(bench.fits(until(data, moment)))
    context = bench.context.part(FITTING_SHARE, 1)
    reads_fields = any(method.posts.field_names for method in methods.values())
    posts = Posts.of(data, replace(context, upstream=bench.upstream_on_all_data("auto") if reads_fields else {}))
    asked = first_reactions(posts, rows)
    asked = asked[asked["day"] > (moment - EPOCH) / pd.Timedelta(days=1)][:MOST_MEASURED]
    bench.require(asked["user"], ADVICE)

    # A method that was fitted without fields must not get them here.
    blends = {name: one.weights | ({} if one.posts.field_names else {"fields": 0}) for name, one in methods.items()}
    visits = replay(data, posts, rows, asked, context)
    found = [{name: _rank(visit, weights, posts, top) for name, weights in blends.items()} for visit in visits]
    ranks, resamples = pd.DataFrame(found, asked["user"]), Resamples(asked["user"], bench.random)
    about = "Where the post that a reader went on to interact with stood in their feed just before."
    comparison = Comparison(
        "feeds", "Feeds", f"{about} Measured on {len(asked):,} visits of {len(resamples):,} people."
    )
    ndcg, hits = Measure("ndcg", f"NDCG@{top}"), Measure("hit_rate", f"Hit rate@{top}")
    for name in methods:
        comparison.add(name, ndcg, resamples.mean(1 / np.log2(1 + ranks[name])))
        comparison.add(name, hits, resamples.mean(ranks[name] <= top))
    verdict = comparison.verdict(bench.task, ndcg, len(resamples), "readers")
    return bench.result(verdict, f"The interactions after {moment:%Y-%m-%d %H:%M} are held out.", [comparison])


def _rank(visit: Visit, weights: dict[str, float], posts: Posts, top: int) -> float:
    """From 1, and infinite past `top`."""
    page = islice(spread(blended(weights, visit.features), posts.authors[visit.posts]), top)
    return next((rank for rank, (place, _) in enumerate(page, 1) if visit.posts[place] == visit.post), np.inf)

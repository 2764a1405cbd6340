"""Ranking and error metrics. Ranking metrics give one value per person, so that people can be resampled.

Where scores are equal, a ranking metric gives its mean over all their orders, so an id never earns a method credit.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from scoring.methods.arithmetic import ratio
from scoring.methods.lists import places


def ndcg(users: ArrayLike, grades: ArrayLike, scores: ArrayLike, n: int) -> pd.Series:
    """`DCG / ideal DCG` by person, with `DCG = sum over the first n of (2^grade - 1) / log2(1 + rank)`.

    Eq. 26-27 of the tie-strength paper, over everyone whom the person graded.

    >>> ndcg([7, 7], grades=[1, 0], scores=[0.2, 0.9], n=10).round(4).to_dict()
    {7: 0.6309}
    """
    gains = 2.0 ** np.asarray(grades) - 1
    found, ideal = (_by_person(users, gains * _credit(users, order, n, _discount)) for order in (scores, grades))
    return pd.Series(ratio(found, ideal), found.index)


def paper_ndcg(users: ArrayLike, grades: ArrayLike, scores: ArrayLike, n: int) -> pd.Series:
    """NDCG as the tie-strength paper takes it: only the true top n are reordered, so no intruder is punished."""
    users, grades, scores = np.asarray(users), np.asarray(grades, float), np.asarray(scores)
    order = np.lexsort((-grades, users))
    top = order[places(users[order]) < n]
    return ndcg(users[top], grades[top], scores[top], n)


def f1_at(users: ArrayLike, grades: ArrayLike, scores: ArrayLike, n: int) -> pd.Series:
    """The share of each person's true top n that is in their scored top n (Eq. 23-25 of the tie-strength paper).

    Both lists are equally long, so this is precision, recall and F1 at once.
    """
    true, found = (_credit(users, order, n, np.ones_like) for order in (grades, scores))
    return _by_person(users, true * found) / _by_person(users, true)


def list_quality(listed: pd.DataFrame, wanted: pd.DataFrame, n: int) -> pd.DataFrame:
    """`ndcg`, `precision`, `recall` and `f1` at n for everyone in `wanted`. Someone with no list gets 0.

    Both frames have `user` and `candidate`. In `listed` each person's rows stand together, best first.
    """
    ranked = listed[["user", "candidate"]].assign(rank=places(listed["user"].to_numpy()) + 1)
    pairs = wanted[["user", "candidate"]].drop_duplicates().merge(ranked[ranked["rank"] <= n], how="left")
    by_person = pairs.assign(gain=_discount(pairs["rank"].to_numpy(float))).groupby("user")
    hits, sought = by_person["rank"].count(), by_person.size()
    ideal = np.cumsum(_discount(np.arange(1, n + 1)))[sought.clip(upper=n) - 1]
    return pd.DataFrame(
        {
            "ndcg": by_person["gain"].sum() / ideal,
            "precision": hits / n,
            "recall": hits / sought,
            "f1": 2 * hits / (n + sought),
        }
    )


def auc(truth: ArrayLike, scores: ArrayLike, weights: ArrayLike = 1) -> float:
    """The chance that a true case outscores a false one, a draw counting half. NaN without both kinds.

    Here and in the errors, `weights` says how often each case counts, as in a resample of people.
    """
    true = np.asarray(truth, bool)
    levels = np.unique(scores, return_inverse=True)[1]
    positives, negatives = (np.bincount(levels, kind * np.asarray(weights)) for kind in (true, ~true))
    pairs = positives.sum() * negatives.sum()
    return float(positives @ (np.cumsum(negatives) - negatives / 2) / pairs) if pairs else np.nan


def mae(truth: ArrayLike, predicted: ArrayLike, weights: ArrayLike = 1) -> float:
    """Mean absolute error."""
    return _mean(np.abs(np.subtract(truth, predicted)), weights)


def rmse(truth: ArrayLike, predicted: ArrayLike, weights: ArrayLike = 1) -> float:
    """Root mean squared error."""
    return _mean(np.square(np.subtract(truth, predicted)), weights) ** 0.5


def _mean(values: np.ndarray, weights: ArrayLike) -> float:
    return float(np.average(values, weights=np.broadcast_to(weights, values.shape)))


def _discount(ranks: np.ndarray) -> np.ndarray:
    return 1 / np.log2(1 + ranks)


def _credit(users: ArrayLike, scores: ArrayLike, n: int, worth: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """The `worth` of each entry's rank in its person's list, 0 past n, and shared among equal scores."""
    users, scores = np.asarray(users), np.asarray(scores, float)
    order = np.lexsort((-scores, users))
    ranks = places(users[order]) + 1
    draws = np.cumsum((ranks == 1) | (places(scores[order]) == 0)) - 1
    credit = np.empty(len(order))
    credit[order] = (np.bincount(draws, worth(ranks) * (ranks <= n)) / np.bincount(draws))[draws]
    return credit


def _by_person(users: ArrayLike, values: np.ndarray) -> pd.Series:
    return pd.Series(values).groupby(np.asarray(users)).sum()

"""When the ratings were given.

Time runs from 0 to 1: it is the share of all ratings that had been given by then. So one half-life suits a log of any
length, and a row with a mistyped date ages no other.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from scoring.methods.items.feedback import Feedback

POPULARITY_HALF_LIVES = (0.3, 0.06, 0.012)  # each gives the re-ranker one trend ratio. Tuned
TASTE_HALF_LIFE = 0.06  # of a rating's recency weight, back from its author's latest. Tuned
LATEST_SHARE = 0.1  # of the ratings: the future, in a fold. Tuned
MOST_AT_ONCE = 0.5  # if more ratings than this share one moment, or have no time, times are ignored. Convention
# Where people rate all at once and then leave, there is nobody on whom to learn what comes next. Convention
FEWEST_RETURNING = 100


class Trends(NamedTuple):
    popularity: np.ndarray  # half-lives by items: ratings that count less with age, scaled to add up to their number
    recency_weights: np.ndarray  # per entry: from 1 for its author's latest down to 0.5; 0 if it is not known
    idle_time: np.ndarray  # per person: since their last rating


@dataclass(frozen=True)
class Timeline:
    times: np.ndarray  # per entry of the feedback. One with no time is oldest
    returning: int  # how many people have rated in the latest share and also before

    @classmethod
    def of(cls, ratings: pd.DataFrame) -> Self | None:
        """None if the times tell too little."""
        if ratings["time"].isna().mean() > MOST_AT_ONCE:
            return None
        stamps, users = ratings["time"].to_numpy().view(np.int64), ratings["user"].to_numpy()
        moments, counts = np.unique(stamps, return_counts=True)
        share_by_then = (counts.cumsum() / len(stamps)).astype(np.float32)
        times = share_by_then[np.searchsorted(moments, stamps)]
        is_late = times > 1 - LATEST_SHARE
        returning = len(np.intersect1d(pd.unique(users[is_late]), pd.unique(users[~is_late])))
        if counts.max() > MOST_AT_ONCE * len(stamps) or returning < FEWEST_RETURNING:
            return None
        return cls(times, returning)

    def trends(self, feedback: Feedback, known: np.ndarray) -> Trends:
        """As of the latest of the `known` entries."""
        n_users, n_items = feedback.ratings.shape
        users, items = feedback.users, feedback.ratings.indices
        ages = np.where(known, 1 - self.times / self.times[known].max(), np.inf)
        decayed = np.array([np.bincount(items, np.exp2(-ages / half), n_items) for half in POPULARITY_HALF_LIVES])
        popularity = decayed * known.sum() / decayed.sum(axis=1, keepdims=True)
        idle_time = np.ones(n_users, np.float32)
        np.minimum.at(idle_time, users, ages)
        recency_weights = known * (1 + np.exp2((idle_time[users] - ages) / TASTE_HALF_LIFE)) / 2
        return Trends(popularity, recency_weights, idle_time)

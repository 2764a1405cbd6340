"""When the ratings were given. Time is counted in ratings, not in days, so that it suits a log of any length."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from scoring.methods.items.feedback import Feedback

# These are shares of all ratings.
ITEM_HALF_LIVES, TASTE_HALF_LIFE = (0.3, 0.06, 0.012), 0.06
LATELY = 0.1
MOST_AT_ONCE = 0.5  # at one moment, or with no time
# Where people rate all at once and then leave, there is nobody on whom to learn what comes next.
FEWEST_RETURNING = 100


class Trends(NamedTuple):
    popularity: np.ndarray  # half-lives by items: ratings that count less with age, scaled to add up to their number
    says: np.ndarray  # per entry: how much it tells of its author's present taste, from 0.5 to 1; 0 if not known
    idle: np.ndarray  # per person: the share of the ratings that came after their last


@dataclass(frozen=True)
class Timeline:
    progress: np.ndarray  # per entry: the share of all ratings that had been given by then. One with no time is oldest
    returning: int  # how many people have rated lately and also before

    @classmethod
    def of(cls, ratings: pd.DataFrame) -> Self | None:
        """None if the times tell too little."""
        if ratings["time"].isna().mean() > MOST_AT_ONCE:
            return None
        times, users = ratings["time"].to_numpy().view(np.int64), ratings["user"].to_numpy()
        moments, counts = np.unique(times, return_counts=True)
        progress = (counts.cumsum() / len(times)).astype(np.float32)[np.searchsorted(moments, times)]
        is_late = progress > 1 - LATELY
        returning = len(np.intersect1d(pd.unique(users[is_late]), pd.unique(users[~is_late])))
        is_telling = counts.max() <= MOST_AT_ONCE * len(times) and returning >= FEWEST_RETURNING
        return cls(progress, returning) if is_telling else None

    def trends(self, feedback: Feedback, known: np.ndarray) -> Trends:
        """As of the latest of the `known` entries."""
        ages = np.where(known, 1 - self.progress / self.progress[known].max(), np.inf)
        users, items, (n_users, n_items) = feedback.users, feedback.grades.indices, feedback.grades.shape
        faded = np.array([np.bincount(items, np.exp2(-ages / half_life), n_items) for half_life in ITEM_HALF_LIVES])
        idle = np.ones(n_users, np.float32)
        np.minimum.at(idle, users, ages)
        says = known * (1 + np.exp2((idle[users] - ages) / TASTE_HALF_LIFE)) / 2
        return Trends(faded * known.sum() / faded.sum(axis=1, keepdims=True), says, idle)

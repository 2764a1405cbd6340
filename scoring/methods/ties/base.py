"""What all tie-strength methods share: a score that is a sum of named parts, and lists of friends ordered by it."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scoring.methods.arithmetic import entries
from scoring.methods.base import Ranker
from scoring.methods.lists import Lists
from scoring.methods.ties.network import Network, row_products, rows_of


@dataclass(frozen=True)
class Pairs:
    """Ordered pairs of different people, with the plain facts about them. Each is worked out at most once."""

    network: Network
    users: np.ndarray
    others: np.ndarray

    @cached_property
    def sent(self) -> np.ndarray:
        return entries(self.network.counts, self.users, self.others)

    @cached_property
    def received(self) -> np.ndarray:
        return entries(self.network.counts, self.others, self.users)

    @cached_property
    def common_friends(self) -> np.ndarray:
        return row_products(self.network.friends, self.users, self.others)


@dataclass(frozen=True)
class TieMethod(Ranker):
    network: Network

    @abstractmethod
    def contributions(self, pairs: Pairs) -> dict[str, np.ndarray]:
        """The parts of each pair's score, by name. They add up to the score, and none is negative."""

    @property
    @abstractmethod
    def ceiling(self) -> float:
        """A score that no pair exceeds."""

    def predict(self, users: np.ndarray, candidates: np.ndarray) -> dict[str, np.ndarray]:
        known = (users >= 0) & (candidates >= 0) & (users != candidates)
        scores = np.zeros(len(users))
        scores[known] = _total(self.contributions(Pairs(self.network, users[known], candidates[known])))
        return {"score": scores}

    def strengths(self, users: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Scores scaled to 0..1, for use as weights."""
        return self.predict(users, others)["score"] / (self.ceiling or 1)

    def rank(self, users: np.ndarray, top: int, threads: int = 1) -> Lists:
        friends = self.network.friends[users]
        pairs = Pairs(self.network, users[rows_of(friends)], friends.indices)
        parts = self.contributions(pairs)
        facts = {"sent": pairs.sent, "received": pairs.received, "common_friends": pairs.common_friends}
        numbers = {name: values.astype(np.float32) for name, values in (parts | facts).items()}
        return Lists(pairs.users, pairs.others, _total(parts), numbers).best(top)


def _total(parts: dict[str, np.ndarray]) -> np.ndarray:
    # Sums that differ only by rounding error must be equal, so that they order by id.
    return np.round(sum(parts.values()), 12)

"""What all tie-strength methods share: a weighted sum of named signals, and lists of friends ordered by it."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scoring.methods.arithmetic import entries, rows_of
from scoring.methods.base import Ranker
from scoring.methods.lists import Lists
from scoring.methods.ties.network import Network, row_products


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
    weights: dict[str, float]  # by signal; none is negative

    @abstractmethod
    def signals(self, pairs: Pairs) -> dict[str, np.ndarray]:
        """Each signal of `weights` for each pair, from 0 to the signal's ceiling."""

    def ceiling(self, signal: str) -> float:
        return 1

    def further_facts(self, pairs: Pairs) -> dict[str, np.ndarray]:
        """What reasons need to know of each pair, besides its counts and the levels of its signals."""
        return {}

    def predict(self, users: np.ndarray, candidates: np.ndarray) -> dict[str, np.ndarray]:
        known = (users >= 0) & (candidates >= 0) & (users != candidates)
        scores = np.zeros(len(users))
        scores[known] = self._weighted(self.signals(Pairs(self.network, users[known], candidates[known])))
        return {"score": scores}

    def strengths(self, users: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Scores scaled to 0..1, for use as weights."""
        highest = sum(weight * self.ceiling(name) for name, weight in self.weights.items())
        return self.predict(users, others)["score"] / (highest or 1)

    def rank(self, users: np.ndarray, top: int, threads: int = 1) -> Lists:
        friends = self.network.friends[users]
        return self.describe(users[rows_of(friends)], friends.indices).best(top)

    def describe(self, users: np.ndarray, others: np.ndarray) -> Lists:
        """The pairs in their order, with scores, plain facts, and the level from 0 to 1 of each signal that counts."""
        pairs = Pairs(self.network, users, others)
        signals = self.signals(pairs)
        facts = {"sent": pairs.sent, "received": pairs.received, "common_friends": pairs.common_friends}
        facts |= self.further_facts(pairs)
        levels = {name: signals[name] / (self.ceiling(name) or 1) for name, weight in self.weights.items() if weight}
        numbers = {name: values.astype(np.float32) for name, values in (facts | levels).items()}
        return Lists(users, others, self._weighted(signals), numbers)

    def _weighted(self, signals: dict[str, np.ndarray]) -> np.ndarray:
        # Sums that differ only by rounding error must be equal, so that they order by id.
        return np.round(sum(weight * signals[name] for name, weight in self.weights.items()), 12)

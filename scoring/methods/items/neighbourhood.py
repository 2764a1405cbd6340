"""Prediction from a few weighted neighbours per person, however they were chosen."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from pydantic import Field

from scoring.methods.arithmetic import entries, lookup, ratio
from scoring.methods.base import Params
from scoring.methods.items.base import ItemMethod
from scoring.methods.items.biases import Biases
from scoring.methods.items.blocks import Rows, in_blocks
from scoring.methods.lists import Lists

# The mean residual of n neighbours counts for n / (n + SHRINKAGE) of itself.
SHRINKAGE = 5


class NeighbourParams(Params):
    neighbours: int = Field(35, ge=1, le=500, title="Neighbours per person")


@dataclass(frozen=True)
class NeighbourMethod(ItemMethod):
    """Ranks by the weight of the neighbours who liked an item. Rates by the biases plus their mean residual."""

    # What the evidence calls the neighbours who liked an item.
    called: ClassVar[str]

    biases: Biases
    neighbours: np.ndarray  # people by K, nearest first, padded with -1
    weights: np.ndarray

    @cached_property
    def _residuals(self) -> np.ndarray:
        return self.biases.residuals(self.feedback)

    def propose(self, users: np.ndarray, top: int, threads: int) -> tuple[Lists, np.ndarray]:
        from scoring.methods.items.kernels.tally import tally

        feedback = self.feedback
        opinions = Rows.of(feedback.matrix(self._residuals)), feedback.liked, feedback.owner, feedback.hidden
        user, item, tallies, likers = in_blocks(
            tally, users, self.neighbours, self.weights, *opinions, top, threads=threads
        )
        support, count, weight, raters, residual = tallies.T
        lists = Lists(
            user, item, support.astype(np.float32), {self.called: count.astype(np.int16)}, {self.called: likers}
        )
        return lists, self._corrected(user, item, weight, raters, residual)

    def grade(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        weight, raters, residual = np.zeros((3, len(users)))
        for pairs, weights, found in self._opinions(users, items):
            rated = ~np.isnan(self._residuals[found])
            weight[pairs] += weights * rated
            raters[pairs] += rated
            residual[pairs] += weights * np.nan_to_num(self._residuals[found])
        return self._corrected(users, items, weight, raters, residual)

    def affinity(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        support = np.zeros(len(users))
        for pairs, weights, found in self._opinions(users, items):
            support[pairs] += weights * self.feedback.liked[found]
        return support

    def covers(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """Whether any neighbour has the item. If none has, the prediction is the biases alone."""
        covered = np.zeros(len(users), bool)
        for pairs, _, _ in self._opinions(users, items):
            covered[pairs] = True
        return covered

    def _corrected(
        self, users: np.ndarray, items: np.ndarray, weight: np.ndarray, raters: np.ndarray, residual: np.ndarray
    ) -> np.ndarray:
        return self.biases.grade(users, items) + ratio(residual, weight) * raters / (raters + SHRINKAGE)

    def _opinions(self, users: np.ndarray, items: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Neighbour by neighbour: the pairs whose item they have, their weight, and their entry in the feedback."""
        for place in range(self.neighbours.shape[1]):
            found = entries(self.feedback.entry_numbers, lookup(self.neighbours[:, place], users, -1), items)
            pairs = np.flatnonzero(found)
            yield pairs, self.weights[users[pairs], place], found[pairs] - 1

"""Ranked lists for many people, as flat arrays."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Lists:
    """One entry per (user, candidate), grouped by ascending user, best first.

    The dictionaries hold the evidence from which reasons are worded: arrays of shape (entries,) or (entries, k),
    stored in their own dtypes. `people` and `items` hold positions, with -1 for none.
    """

    user: np.ndarray
    candidate: np.ndarray
    score: np.ndarray
    numbers: dict[str, np.ndarray] = field(default_factory=dict)
    people: dict[str, np.ndarray] = field(default_factory=dict)
    items: dict[str, np.ndarray] = field(default_factory=dict)

    def take(self, entries: np.ndarray) -> Self:
        evidence = (self.numbers, self.people, self.items)
        taken = ({name: values[entries] for name, values in group.items()} for group in evidence)
        return type(self)(self.user[entries], self.candidate[entries], self.score[entries], *taken)

    def best(self, top: int) -> Self:
        """From entries in any order, each user's `top`. Equal scores order by id."""
        order = np.lexsort((self.candidate, -self.score, self.user))
        return self.take(order[places(self.user[order]) < top])


def places(groups: np.ndarray) -> np.ndarray:
    """Each entry's place, from 0, within its run of equal values.

    >>> places(np.array([4, 4, 4, 7, 7]))
    array([0, 1, 2, 0, 1])
    """
    positions = np.arange(len(groups))
    starts = np.ones(len(groups), bool)
    starts[1:] = groups[1:] != groups[:-1]
    return positions - np.maximum.accumulate(positions * starts)


def merits(scores: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """One integer that rises with a score of 0 or more, as a float's bits do, and among equals falls with the id."""
    return (scores.astype(np.float32, copy=False).view(np.int32).astype(np.int64) << 32) - candidates

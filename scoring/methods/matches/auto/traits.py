"""Profiles as sparse vectors, finer than the rules' tertiles."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from scoring.methods.matches.attributes import Attributes
from scoring.methods.matches.cells import number_in
from scoring.methods.matches.columns import parsed, shares_of, side_by_side

KNOTS = 6
MOST_TRAITS = 600
LEAST_HOLDERS = 5  # what is learnt about a rarer value would describe its few holders' private replies
PAIRS_PER_BLOCK = 20_000


@dataclass(frozen=True)
class Traits:
    """A trait is a value of a category, or a knot of a number: a number is shared between the two nearest knots."""

    shares: sparse.csr_array  # people by traits, summing to 1 per attribute; the last row, all zeros, is a stranger's
    owners: np.ndarray  # per trait, the position of its attribute
    levels: np.ndarray  # per knot, its rank among the people, standardised; NaN for a value of a category
    labels: list[tuple[str, str]]

    @classmethod
    def read(cls, profiles: pd.DataFrame, attributes: Attributes) -> Self:
        blocks, owners, levels, labels = [], [], [], []
        for owner, column in enumerate(attributes.columns):
            if column.numeric:
                block, knots, ranks = _between_knots(parsed(profiles[column.name], number_in))
                names = [f"around {knot:.12g}" for knot in knots]
            else:
                block, names = shares_of(attributes.held[:, column.values]), column.labels
                ranks = np.full(len(names), np.nan)
            blocks.append(block)
            owners += [owner] * len(names)
            levels += ranks.tolist()
            labels += [(column.name, name) for name in names]
        shares = side_by_side(blocks, len(profiles)).astype(np.float32)
        holders = np.bincount(shares.indices, minlength=len(labels))
        kept = np.sort(np.argsort(-holders, kind="stable")[: min(MOST_TRAITS, (holders >= LEAST_HOLDERS).sum())])
        shares = shares[:, kept]
        shares.resize(len(profiles) + 1, len(kept))
        owner_of = np.unique(np.array(owners, int)[kept], return_inverse=True)[1]
        return cls(shares, owner_of, np.array(levels)[kept], [labels[trait] for trait in kept])

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def blocks(self) -> list[slice]:
        """The traits of each attribute."""
        ends = np.cumsum(np.bincount(self.owners))
        return [slice(end - size, end) for end, size in zip(ends, np.bincount(self.owners), strict=True)]

    def pair_values(self, table: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """`shares[first] @ table @ shares[second]`, pair by pair."""
        values = np.zeros(len(first))
        order = np.argsort(first, kind="stable") if table.any() else np.arange(0)
        for start in range(0, len(order), PAIRS_PER_BLOCK):
            pairs = order[start : start + PAIRS_PER_BLOCK]
            people, row = np.unique(first[pairs], return_inverse=True)
            tastes, theirs = self.shares[people] @ table.astype(np.float32), self.shares[second[pairs]]
            theirs.data *= tastes.take(np.repeat(row * len(self), np.diff(theirs.indptr)) + theirs.indices)
            values[pairs] = theirs.sum(axis=1)
        return values


def _between_knots(numbers: np.ndarray) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
    """Each person's shares of the knots, the knots, and their standardised ranks."""
    known = np.flatnonzero(np.isfinite(numbers)).astype(np.int32)
    values = numbers[known]
    knots = np.unique(np.quantile(values, np.linspace(0.02, 0.98, KNOTS), method="nearest"))
    place = np.interp(values, knots, np.arange(len(knots)))
    below, above = np.floor(place).astype(np.int32), np.ceil(place).astype(np.int32)
    weights = np.r_[1 - (place - below), place - below]
    shares = sparse.csr_array((weights, (np.r_[known, known], np.r_[below, above])), shape=(len(numbers), len(knots)))
    ordered = np.sort(values)
    middle_ranks = (np.searchsorted(ordered, knots, "left") + np.searchsorted(ordered, knots, "right")) / 2
    return shares, knots, (middle_ranks / len(values) - 0.5) * np.sqrt(12)

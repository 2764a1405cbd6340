"""Profiles as sparse vectors, finer than the rules' tertiles."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from scoring.methods.arithmetic import ratio
from scoring.methods.matches.attributes import Attributes
from scoring.methods.matches.cells import number_in, values_of
from scoring.methods.matches.columns import parsed, shares_of, side_by_side
from scoring.methods.matches.privacy import LEAST_GROUP
from scoring.methods.stored_names import stored

KNOTS = 6  # per number, at even quantiles. Tuned
MOST_TRAITS = 600  # the commonest. The tables grow with its square. Bound
PAIRS_PER_BLOCK = 20_000  # Bound


@stored("matches.traits")
@dataclass(frozen=True)
class Traits:
    """A trait is a value of a category, or a knot of a number: a number is shared between the two nearest knots."""

    shares: sparse.csr_array  # people by traits, summing to 1 per attribute; the last row, all zeros, is a stranger's
    attribute_of: np.ndarray  # per trait, the position of its attribute
    levels: np.ndarray  # per knot, in standard deviations from the mean; NaN for a value of a category
    labels: list[tuple[str, str]]
    spans: np.ndarray  # per knot, the lowest and highest number that is around it; NaN for a value of a category

    @classmethod
    def read(cls, profiles: pd.DataFrame, attributes: Attributes) -> Self:
        blocks, attribute_of, levels, labels, spans = [], [], [], [], []
        for position, column in enumerate(attributes.columns):
            if column.numeric:
                block, knots, own_levels = _between_knots(parsed(profiles[column.name], number_in))
                names = [f"around {knot:.12g}" for knot in knots]
                spans += _spans(knots)
            else:
                block, names = shares_of(attributes.held[:, column.values]), column.labels
                own_levels = np.full(len(names), np.nan)
                spans += [(np.nan, np.nan)] * len(names)
            blocks.append(block)
            attribute_of += [position] * len(names)
            levels += own_levels.tolist()
            labels += [(column.name, name) for name in names]
        shares = side_by_side(blocks, len(profiles)).astype(np.float32)
        holders = np.bincount(shares.indices, minlength=len(labels))
        kept = np.sort(np.argsort(-holders, kind="stable")[: min(MOST_TRAITS, (holders >= LEAST_GROUP).sum())])
        shares = shares[:, kept]
        shares.resize(len(profiles) + 1, len(kept))
        renumbered = np.unique(np.array(attribute_of, int)[kept], return_inverse=True)[1]
        return cls(shares, renumbered, np.array(levels)[kept], [labels[trait] for trait in kept], np.array(spans)[kept])

    def __len__(self) -> int:
        return len(self.labels)

    def holds(self, cell: str, trait: int) -> bool:
        """Whether a cell, which may have changed since the fit, has the value or lies nearest to the knot."""
        low, high = self.spans[trait]
        if np.isnan(low):
            return not set(values_of(self.labels[trait][1])).isdisjoint(values_of(cell))
        return bool(low <= number_in(cell) <= high)

    @property
    def blocks(self) -> list[slice]:
        """The traits of each attribute."""
        ends = np.cumsum(np.bincount(self.attribute_of))
        return [slice(end - size, end) for end, size in zip(ends, np.bincount(self.attribute_of), strict=True)]

    def likeness(self, block: slice) -> np.ndarray:
        """For two traits of one attribute: 1 for the same value of a category, or minus the gap between numbers."""
        levels = self.levels[block]
        return np.eye(len(levels)) if np.isnan(levels).any() else -np.abs(levels[:, None] - levels)

    @cached_property
    def overall_likeness(self) -> np.ndarray:
        """A table that sums the likeness in all attributes. It is centred, so that it favours nobody in general."""
        table, holders = np.zeros((len(self), len(self))), self.shares.sum(axis=0)
        for block in self.blocks:
            table[block, block] = centred(self.likeness(block), np.outer(holders[block], holders[block]))
        return table / np.sqrt(max(len(self.blocks), 1))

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


def centred(table: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Less the weighted means of its columns and rows."""
    for axis in (0, 1):
        table = table - ratio((table * weights).sum(axis, keepdims=True), weights.sum(axis, keepdims=True))
    return table


def _spans(knots: np.ndarray) -> list[tuple[float, float]]:
    """Halfway to each neighbouring knot, and as far again beyond the first and the last."""
    padded = np.pad(knots, 1, "reflect", reflect_type="odd")
    return list(pairwise(((padded[:-1] + padded[1:]) / 2).tolist()))


def _between_knots(numbers: np.ndarray) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
    """Each person's shares of the knots, the knots, and their levels."""
    known = np.flatnonzero(np.isfinite(numbers)).astype(np.int32)
    values = numbers[known]
    knots = np.unique(np.quantile(values, np.linspace(0.02, 0.98, KNOTS), method="nearest"))
    place = np.interp(values, knots, np.arange(len(knots)))
    below, above = np.floor(place).astype(np.int32), np.ceil(place).astype(np.int32)
    weights = np.r_[1 - (place - below), place - below]
    shares = sparse.csr_array((weights, (np.r_[known, known], np.r_[below, above])), shape=(len(numbers), len(knots)))
    within = values.clip(knots[0], knots[-1])
    return shares, knots, ratio(knots - within.mean(), within.std())

"""The profile attributes that may be used, each as a few values."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from scoring.methods.matches.cells import number_in, spellings, values_of
from scoring.methods.matches.columns import memberships, parsed, side_by_side
from scoring.methods.matches.params import MatchParams
from scoring.methods.matches.privacy import why_off
from scoring.methods.stored_names import stored

MOST_VALUES = 200  # per attribute; rarer values count as missing. Bound
MOST_SPELLINGS = 2000  # the commonest cells, from which labels take their case. Bound
NUMERIC_SHARE = 0.9  # of the filled cells; the others then count as missing. Convention


@stored("matches.attribute")
@dataclass(frozen=True)
class Attribute:
    name: str
    labels: list[str]  # as most people write them
    start: int  # the position of its first value among those of all attributes
    bands: list[tuple[float, float]]  # the lowest and highest number of each value; empty for a category

    @property
    def numeric(self) -> bool:
        return bool(self.bands)

    @property
    def values(self) -> slice:
        return slice(self.start, self.start + len(self.labels))

    def holds(self, cell: str, label: str) -> bool:
        """Whether a cell, which may have changed since the fit, has one of the values."""
        if self.numeric:
            low, high = self.bands[self.labels.index(label)]
            return low <= number_in(cell) <= high
        return not set(values_of(label)).isdisjoint(values_of(cell))


@stored("matches.attributes")
@dataclass(frozen=True)
class Attributes:
    columns: list[Attribute]
    held: sparse.csr_array  # people by values
    defaults: dict[str, str]  # for every profile column, why it is off unless switched on, or ""

    @classmethod
    def read(cls, profiles: pd.DataFrame, params: MatchParams) -> Self:
        defaults = reasons_off(profiles)
        return cls.named(profiles, [name for name in defaults if params.uses(name, defaults[name])], defaults)

    @classmethod
    def named(cls, profiles: pd.DataFrame, names: Collection[str], defaults: dict[str, str]) -> Self:
        columns, blocks, start = [], [], 0
        for name in names:
            labels, held, bands = _values(profiles[name])
            if len(labels) > 1:
                columns.append(Attribute(name, labels, start, bands))
                blocks.append(held)
                start += len(labels)
        return cls(columns, side_by_side(blocks, len(profiles)), defaults)

    @cached_property
    def attribute_of(self) -> np.ndarray:
        """For each value, the position of its attribute."""
        return np.repeat(np.arange(len(self.columns)), [len(column.labels) for column in self.columns])

    def describe(self, value: int) -> tuple[str, str]:
        """A value's attribute and label."""
        column = self.columns[self.attribute_of[value]]
        return column.name, column.labels[value - column.start]


def reasons_off(profiles: pd.DataFrame) -> dict[str, str]:
    filled = {name: profiles[name][profiles[name] != ""] for name in sorted(profiles.columns)}
    return {name: why_off(name, sorted(cells.unique().tolist()), len(cells)) for name, cells in filled.items()}


def _values(column: pd.Series) -> tuple[list[str], sparse.csr_array, list[tuple[float, float]]]:
    labels, (held,) = memberships((column, values_of))
    numbers = parsed(column, number_in)
    if len(labels) > 3 and np.isfinite(numbers).sum() >= NUMERIC_SHARE * (held.sum(axis=1) > 0).sum():
        return _tertiles(numbers)
    commonest = np.sort(np.argsort(-held.sum(axis=0), kind="stable")[:MOST_VALUES])
    cells = column.value_counts().sort_index().sort_values(kind="stable").index[-MOST_SPELLINGS:]
    written = {value: spelling for cell in cells for value, spelling in spellings(cell).items()}
    return [written.get(labels[value], labels[value]) for value in commonest], held[:, commonest], []


def _tertiles(numbers: np.ndarray) -> tuple[list[str], sparse.csr_array, list[tuple[float, float]]]:
    known = np.flatnonzero(np.isfinite(numbers)).astype(np.int32)
    distinct = np.unique(numbers[known])
    tertiles = np.quantile(numbers[known], [1 / 3, 2 / 3], method="lower")
    # Where most people have the top value, cut just below it, so that the attribute still has two values.
    ends = np.unique(np.searchsorted(distinct, tertiles, side="right").clip(max=max(len(distinct) - 1, 1)))
    bands = [distinct[start:end] for start, end in pairwise([0, *ends, len(distinct)]) if end > start]
    labels = [f"{band[0]:.12g}" if len(band) == 1 else f"{band[0]:.12g} to {band[-1]:.12g}" for band in bands]
    codes = np.searchsorted([band[-1] for band in bands], numbers[known]).astype(np.int32)
    held = sparse.csr_array((np.ones(len(known), bool), (known, codes)), shape=(len(numbers), len(bands)))
    return labels, held, [(float(band[0]), float(band[-1])) for band in bands]

"""Vectorised draws that the tables share."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.random import Generator

Pairs = tuple[np.ndarray, np.ndarray]
END = np.datetime64("2025-06-30T21:00:00")
DAY = 86_400
BATCH = 2_000_000  # draws held in memory at a time


class Urns:
    """Weighted draws of positions, each from within a chosen group."""

    def __init__(self, groups: np.ndarray, weights: np.ndarray, n_groups: int) -> None:
        self.members = np.argsort(groups, kind="stable").astype(np.int32)
        self.cumulative = np.concatenate([[0], np.cumsum(weights[self.members], dtype=float)])
        self.starts = np.searchsorted(groups[self.members], np.arange(n_groups + 1))
        self.sizes = np.diff(self.starts)

    def draw(self, groups: np.ndarray, rng: Generator) -> np.ndarray:
        """One member of each of `groups`, none of which may be empty."""
        first, end = self.starts[groups], self.starts[groups + 1]
        points = rng.uniform(self.cumulative[first], self.cumulative[end])
        return self.members[np.clip(np.searchsorted(self.cumulative, points) - 1, first, end - 1)]


def weighted(weights: np.ndarray, size: int, rng: Generator) -> np.ndarray:
    """`size` positions in proportion to `weights`, ascending."""
    if size == 0:
        return np.zeros(0, np.int32)
    shares = weights.astype(float) / weights.sum(dtype=float)
    return np.repeat(np.arange(len(weights), dtype=np.int32), rng.multinomial(size, shares))


def columns_by_weight(weights: np.ndarray, rows: np.ndarray, rng: Generator) -> np.ndarray:
    """For each of `rows`, a column in proportion to that row of `weights`."""
    height, width = weights.shape
    return Urns(np.repeat(np.arange(height), width), weights.ravel(), height).draw(rows, rng) % width


def distinct_pairs(draw: Callable[[int], Pairs], wanted: int, rng: Generator) -> Pairs:
    """Call `draw` until it has given `wanted` different pairs, and return them sorted."""
    keys = np.zeros(0, np.int64)
    barren_rounds = 0
    while len(keys) < wanted:
        known = len(keys)
        first, second = draw(min(BATCH, 2 * (wanted - known) + 1000))
        keys = np.concatenate([keys, np.sort((first.astype(np.int64) << 32) | second)])
        keys.sort(kind="stable")  # merges the two sorted runs in linear time
        keys = keys[np.concatenate([[True], keys[1:] != keys[:-1]])]
        barren_rounds = barren_rounds + 1 if len(keys) == known else 0
        if barren_rounds == 20:
            raise ValueError(f"{wanted:,} different pairs are too many for a community of this size.")
    keys = np.delete(keys, rng.choice(len(keys), len(keys) - wanted, replace=False))
    return (keys >> 32).astype(np.int32), keys.astype(np.int32)


def without_loops(first: np.ndarray, second: np.ndarray) -> Pairs:
    return first[first != second], second[first != second]


def numbered(prefix: str, count: int) -> pd.Series:
    """Ids of equal width, so that their order as text is their order as numbers."""
    return prefix + pd.Series(np.arange(1, count + 1)).astype("str").str.zfill(len(str(count)))


def texts_at(texts: pd.Series | list[str], positions: np.ndarray) -> pd.Series:
    """`texts[positions]` with no Python object per row. Position -1 gives ""."""
    return pd.Series(pd.array(texts, dtype="str").take(positions, allow_fill=True, fill_value=""))


def before_end(seconds: np.ndarray) -> np.ndarray:
    return END - seconds.astype(np.int64).astype("timedelta64[s]")

"""Sums over the two-step paths between people, such as through a common friend or an item that both like."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from scoring.methods.arithmetic import entries, ratio, row_sizes, rows_of, scaled, stable_order, with_values
from scoring.methods.lists import places, sort_key
from scoring.methods.models.blocks import Rows, in_blocks

# No path leads through a person, an item or a word with more links. Each would join all pairs of them. Bound
MOST_LINKS = 2000
ROWS_AT_ONCE = 128  # of a product that scipy holds whole. Bound
LEAST_WEIGHT = 1e-15  # the kernel takes a sum of 0 for one that it has not met, so no product may round to 0
BARRING = -1e12  # more than any paths add up to


@dataclass(frozen=True)
class Paths:
    """The product `left @ right`, people by people, which is never held whole."""

    left: sparse.csr_array
    right: sparse.csr_array

    @classmethod
    def through(cls, left: sparse.csr_array, right: sparse.csr_array) -> Self:
        """Without the paths through hubs."""
        return cls(left, keeping(right, (row_sizes(right) <= MOST_LINKS)[rows_of(right)]))

    @classmethod
    def direct(cls, matrix: sparse.csr_array) -> Self:
        return cls(matrix, sparse.eye_array(matrix.shape[1], dtype=np.float32, format="csr"))

    @classmethod
    def total(cls, parts: Sequence["Paths"], barred: sparse.csr_array | None = None) -> Self:
        """The sum of the parts, in which `largest` finds no pair that is `barred`."""
        parts = [cls(_positive(part.left), _positive(part.right)) for part in parts]
        if barred is not None:
            parts.append(cls.direct(barred * BARRING))
        lefts, rights = [part.left for part in parts], [part.right for part in parts]
        return cls(sparse.hstack(lefts, format="csr"), sparse.vstack(rights, format="csr"))

    @cached_property
    def sums(self) -> np.ndarray:
        """Of each row of the product."""
        return self.left @ self.right.sum(axis=1)

    def as_shares(self, weight: float = 1) -> Self:
        """With each person's paths adding up to `weight`."""
        return type(self)(scaled(self.left, ratio(weight, self.sums)), self.right)

    def largest(self, users: np.ndarray, top: int, threads: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """Of a `total`: a row for each user of the `top` other people, padded with -1, and their sums."""
        from scoring.methods.models.kernels.products import largest_products

        others, sums = in_blocks(largest_products, users, *self._rows, self.right.shape[1], top, True, threads=threads)
        return np.where(sums > 0, others, -1), sums.clip(min=0)

    def nearest(self, top: int, threads: int) -> sparse.csr_array:
        """The product, with only the `top` entries of each row, and none on the diagonal."""
        size = self.left.shape[0]
        others, sums = Paths.total([self]).largest(np.arange(size), top, threads)
        users, slots = np.nonzero(others >= 0)
        return sparse.csr_array((sums[users, slots], (users, others[users, slots])), shape=(size, size))

    def at(self, users: np.ndarray, others: np.ndarray) -> np.ndarray:
        """For a row of `others` per user. It loads numba."""
        from scoring.methods.suggestions.kernels import sampled_products

        return sampled_products(users.astype(np.int32), others.astype(np.int32), *self._rows, self.right.shape[1])

    def between(self, users: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The same pair by pair, by scipy alone."""
        distinct, rows = np.unique(users, return_inverse=True)
        found = np.zeros(len(users), np.float32)
        for start in range(0, len(distinct), ROWS_AT_ONCE):
            product = self.left[distinct[start : start + ROWS_AT_ONCE]] @ self.right
            inside = (rows >= start) & (rows < start + ROWS_AT_ONCE)
            found[inside] = entries(product, rows[inside] - start, others[inside])
        return found

    @cached_property
    def _rows(self) -> tuple[Rows, Rows]:
        return Rows.of(self.left), Rows.of(self.right)


def keeping(matrix: sparse.csr_array, kept: np.ndarray) -> sparse.csr_array:
    """With only the stored entries that are `kept`."""
    if kept.all():
        return matrix
    starts = np.append(0, np.cumsum(kept, dtype=matrix.indptr.dtype))[matrix.indptr]
    return sparse.csr_array((matrix.data[kept], matrix.indices[kept], starts.astype(np.int32)), shape=matrix.shape)


def strongest(matrix: sparse.csr_array, top: int) -> sparse.csr_array:
    """With only the `top` entries of each row."""
    rows = rows_of(matrix)
    kept = (row_sizes(matrix) <= top)[rows]
    contested = np.flatnonzero(~kept)
    best_first = contested[np.argsort(-sort_key(matrix.data[contested], matrix.indices[contested]))]
    kept[best_first[stable_order(rows[best_first])]] = places(rows[contested]) < top
    return keeping(matrix, kept)


def shares(matrix: sparse.csr_array) -> sparse.csr_array:
    """With each row adding up to 1."""
    return scaled(matrix, ratio(1, matrix.sum(axis=1)))


def _positive(matrix: sparse.csr_array) -> sparse.csr_array:
    matrix = keeping(matrix, matrix.data > 0)
    return with_values(matrix, matrix.data.clip(min=LEAST_WEIGHT).astype(np.float32))

"""Who is linked to whom and who interacts with whom, as people-by-people sparse matrices."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from scoring.methods.community import Community

# The numbers that `row_products` holds at once: few enough to stay in the processor's cache.
BLOCK = 1 << 20


@dataclass(frozen=True)
class Network:
    friends: sparse.csr_array  # 1 for each of a person's friends
    counts: sparse.csr_array  # how many interactions a person began with each other person

    @classmethod
    def of(cls, data: Community) -> Self:
        """Friends are the friendships and follows or, in data with none, the people interacted with either way."""
        size, rows = data.n_users, data.interactions
        counts = pair_matrix(rows["user"], rows["to_user"], rows["count"], size)
        mutual, one_way = (pair_matrix(one["user"], one["friend"], 1, size) for one in (data.friendships, data.follows))
        if not mutual.nnz + one_way.nnz:
            mutual = counts
        return cls((mutual + mutual.T + one_way).sign(), counts)

    @cached_property
    def friend_counts(self) -> np.ndarray:
        return np.diff(self.friends.indptr)


def pair_matrix(users: ArrayLike, others: ArrayLike, values: ArrayLike, size: int) -> sparse.csr_array:
    """The sum of `values` for each ordered pair. Nobody has a tie to themselves."""
    users, others, values = np.broadcast_arrays(users, others, values)
    kept = (users != others) & (values != 0)
    return sparse.csr_array((values[kept].astype(float), (users[kept], others[kept])), shape=(size, size))


def rows_of(matrix: sparse.csr_array) -> np.ndarray:
    """The row of each stored entry, as `matrix.indices` is its column."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def with_values(matrix: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    """The same entries holding other values."""
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def row_maxima(users: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    """Each person's largest value, and 0 for someone with none."""
    largest = np.zeros(size)
    np.maximum.at(largest, users, values)
    return largest


def row_products(matrix: sparse.csr_array, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """`matrix[first[k]] @ matrix[second[k]]` for each k.

    A pair costs only the length of its shorter row, whose entries are looked up in a dense copy of the longer one. So
    someone with a million followers is no dearer to compare with than anybody else.
    """
    lengths, width = np.diff(matrix.indptr), matrix.shape[1]
    swapped = lengths[first] < lengths[second]
    longer, shorter = np.where(swapped, second, first), np.where(swapped, first, second)
    order = np.argsort(longer, kind="stable")
    order = order[lengths[shorter[order]] > 0]
    longer, shorter = longer[order], shorter[order]
    slots = np.cumsum(np.diff(longer, prepend=-1) > 0) - 1
    height = max(1, BLOCK // max(1, width))
    blocks = slots // height + np.cumsum(lengths[shorter]) // BLOCK
    products, dense = np.zeros(len(first)), np.zeros(height * width)
    for start, end in pairwise(np.flatnonzero(np.diff(blocks, prepend=-1, append=-1))):
        held = matrix[np.unique(longer[start:end])]
        cells = rows_of(held) * width + held.indices
        dense[cells] = held.data
        sought = matrix[shorter[start:end]]
        offsets = ((slots[start:end] - slots[start]) * width).astype(sought.indices.dtype)
        columns = sought.indices + np.repeat(offsets, np.diff(sought.indptr))
        shifted = sparse.csr_array((sought.data, columns, sought.indptr), shape=(end - start, len(dense)))
        products[order[start:end]] = shifted @ dense
        dense[cells] = 0
    return products

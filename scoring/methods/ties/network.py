"""Who is linked to whom and who interacts with whom, as people-by-people sparse matrices."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from scoring.methods.arithmetic import rows_of
from scoring.methods.community import Community
from scoring.methods.stored_names import stored

DENSE_CELLS = 1 << 20  # the most that `row_products` holds at once. Bound
LONG_ROW = 500  # entries by which a row must be longer to be the one that is held. Bound


@stored("ties.network")
@dataclass(frozen=True)
class Network:
    friends: sparse.csr_array  # 1 for each of a person's friends
    counts: sparse.csr_array  # how many interactions a person began with each other person

    @classmethod
    def of(cls, data: Community) -> Self:
        """Friends are the friendships and follows or, in data with none, the people interacted with either way.

        An interaction with a negative weight makes no friend, as a link with one makes none.
        """
        size, rows = data.n_users, data.interactions
        counts = pair_matrix(rows["user"], rows["to_user"], rows["count"], size)
        mutual, one_way = (pair_matrix(one["user"], one["friend"], 1, size) for one in (data.friendships, data.follows))
        if not mutual.nnz + one_way.nnz:
            friendly = rows["count"].mask(rows["weight"] < 0, 0)
            mutual = pair_matrix(rows["user"], rows["to_user"], friendly, size)
        return cls((mutual + mutual.T + one_way).sign().astype(np.float32), counts)

    @cached_property
    def friend_counts(self) -> np.ndarray:
        return np.diff(self.friends.indptr)


def pair_matrix(users: ArrayLike, others: ArrayLike, values: ArrayLike, size: int) -> sparse.csr_array:
    """The sum of `values` for each ordered pair. Nobody has a tie to themselves."""
    users, others, values = np.broadcast_arrays(users, others, values)
    kept = (users != others) & (values != 0)
    return sparse.csr_array((values[kept].astype(float), (users[kept], others[kept])), shape=(size, size))


def row_maxima(users: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    """Each person's largest value, and 0 for someone with none."""
    largest = np.zeros(size)
    np.maximum.at(largest, users, values)
    return largest


def row_products(matrix: sparse.csr_array, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """`matrix[first[k]] @ matrix[second[k]]` for each k.

    One row of a pair is held as a dense copy, in which the other's entries are looked up. That is the first, which many
    pairs share, unless the second is far longer: so a friend with a million followers costs no more than any other.
    """
    lengths, width = np.diff(matrix.indptr), matrix.shape[1]
    swapped = lengths[second] > lengths[first] + LONG_ROW
    held, sought = np.where(swapped, second, first), np.where(swapped, first, second)
    order = np.argsort(held, kind="stable")
    held, sought = held[order], sought[order]
    is_new = np.diff(held, prepend=-1) > 0
    distinct, slots = held[is_new], np.cumsum(is_new) - 1
    height = max(1, min(DENSE_CELLS // max(1, width), len(distinct)))
    blocks = slots // height + np.cumsum(lengths[sought]) // DENSE_CELLS
    products, dense = np.zeros(len(first)), np.zeros(height * width, matrix.dtype)
    for start, end in pairwise(np.flatnonzero(np.diff(blocks, prepend=-1, append=-1))):
        rows = matrix[distinct[slots[start] : slots[end - 1] + 1]]
        cells = rows_of(rows) * width + rows.indices
        dense[cells] = rows.data
        rows = matrix[sought[start:end]]
        offsets = ((slots[start:end] - slots[start]) * width).astype(rows.indices.dtype)
        columns = rows.indices + np.repeat(offsets, np.diff(rows.indptr))
        products[order[start:end]] = (
            sparse.csr_array((rows.data, columns, rows.indptr), (end - start, len(dense))) @ dense
        )
        dense[cells] = 0
    return products

"""Conventions that all the methods share."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike
from scipy import sparse

Named = dict[str, np.ndarray]  # features by name


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> np.ndarray:
    """Division in which anything over 0 is 0."""
    numerator, denominator = np.broadcast_arrays(numerator, denominator)
    return np.divide(numerator, denominator, out=np.zeros(numerator.shape), where=denominator != 0)


def lookup(values: np.ndarray, positions: np.ndarray, stranger: float = 0) -> np.ndarray:
    """`values[positions]`, with `stranger` at position -1."""
    found = np.full((*positions.shape, *values.shape[1:]), stranger, values.dtype)
    found[positions >= 0] = values[positions[positions >= 0]]
    return found


def positions_of(wanted: pd.Series, among: pd.Series | Sequence[str]) -> np.ndarray:
    """Each text's first position `among` the others, or -1. An index would turn each into a Python object first.

    >>> positions_of(pd.Series(["b", "c"]), pd.Series(["a", "b"])).tolist()
    [1, -1]
    """
    texts, known = (pa.array(one, pa.large_string()) for one in (wanted, among))
    return np.array(pc.index_in(texts, known).fill_null(-1))


def entries(matrix: sparse.csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """`matrix[rows, columns]` pair by pair, with 0 where either position is -1."""
    found = np.zeros(len(rows), matrix.dtype)
    known = (rows >= 0) & (columns >= 0)
    if known.any():
        found[known] = matrix[rows[known], columns[known]]
    return found


def pair_codes(first: ArrayLike, second: ArrayLike) -> np.ndarray:
    """One number for two positions, which sorts as the pair does."""
    return (np.asarray(first, np.int64) << 32) + np.asarray(second)


def stable_order(groups: np.ndarray) -> np.ndarray:
    """A stable `argsort` of 32-bit integers. numpy sorts values with vector instructions, and so several times faster.

    >>> stable_order(np.array([1, 0, 1, 0]))
    array([1, 3, 0, 2])
    """
    return np.sort(pair_codes(groups, np.arange(len(groups)))) & 0xFFFFFFFF


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    """Rows scaled to length 1, so that their products are cosines."""
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    return (sparse.diags_array(ratio(1, lengths).astype(matrix.dtype)) @ matrix).tocsr()


def unit(vectors: np.ndarray) -> np.ndarray:
    """The same for dense rows. A row of zeros stays zeros."""
    return vectors / np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).clip(1e-12)[:, None]


def scaled(matrix: sparse.csr_array, rows: np.ndarray | float = 1, columns: np.ndarray | float = 1) -> sparse.csr_array:
    """Each entry times its row's and its column's factor, in single precision."""
    by_row = np.broadcast_to(np.float32(rows), matrix.shape[0])
    by_column = np.broadcast_to(np.float32(columns), matrix.shape[1])
    values = matrix.data * np.repeat(by_row, np.diff(matrix.indptr)) * by_column.take(matrix.indices)
    return with_values(matrix, values.astype(np.float32, copy=False))


def row_sizes(matrix: sparse.csr_array) -> np.ndarray:
    """The number of entries in each row."""
    return np.diff(matrix.indptr).astype(np.float32)


def rows_of(matrix: sparse.csr_array) -> np.ndarray:
    """The row of each stored entry, as `matrix.indices` is its column."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def columns_in(matrix: sparse.csr_array, row: int) -> np.ndarray:
    """Those of one row's entries, without the cost of making a matrix of it."""
    return matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]


def spans(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For every position from each start up to its end: the number of the span, and the position.

    >>> spans(np.array([5, 0]), np.array([7, 1]))
    (array([0, 0, 1]), array([5, 6, 0]))
    """
    sizes = ends - starts
    numbers = np.repeat(np.arange(len(sizes)), sizes)
    return numbers, np.arange(len(numbers)) + (starts - np.cumsum(sizes) + sizes)[numbers]


def with_values(matrix: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    """The same entries holding other values. The two share their index arrays, so neither may be changed in place."""
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def latest(times: pd.Series, now: pd.Timestamp) -> pd.Timestamp:
    """The latest of the times that is not in the future; NaT if there is none.

    >>> latest(pd.Series(pd.to_datetime(["2009-01-01", "2042-01-01"])), pd.Timestamp("2020-01-01")).year
    2009
    """
    return times[times <= now].max()


def days_before(now: pd.Timestamp, times: pd.Series) -> np.ndarray:
    """NaN for a missing time."""
    return (now.as_unit("us").to_numpy() - times.to_numpy()) / np.timedelta64(1, "D")

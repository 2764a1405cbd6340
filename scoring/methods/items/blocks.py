"""Runs compiled kernels on threads. They release the GIL; numba's own thread pool does not survive a fork."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

BLOCK = 512


class Rows(NamedTuple):
    """A CSR array as a kernel takes it.

    The types are fixed, so that each kernel is compiled once, and unsigned, which spares a check for negative indices.
    """

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, matrix: sparse.csr_array, dtype: type = np.float32) -> Self:
        starts, columns = (np.ascontiguousarray(part, np.int32) for part in (matrix.indptr, matrix.indices))
        return cls(starts.view(np.uint32), columns.view(np.uint32), np.ascontiguousarray(matrix.data, dtype))


def in_blocks(
    kernel: Callable[..., Any],
    rows: np.ndarray,
    *arguments: Any,
    threads: int,
    progress: Callable[[float], None] = lambda share: None,
    block: int = BLOCK,
) -> tuple[np.ndarray, ...]:
    """Calls `kernel(some_rows, *arguments)` block by block, and joins each of the arrays that it returns."""
    blocks = np.array_split(rows.astype(np.int32), len(rows) // block + 1)
    if len(blocks) == 1:
        return kernel(blocks[0], *arguments)
    pool = ThreadPoolExecutor(threads)
    parts = []
    try:
        for part in pool.map(lambda some: kernel(some, *arguments), blocks):
            parts.append(part)
            progress(len(parts) / len(blocks))
    finally:
        pool.shutdown(cancel_futures=True)
    return tuple(np.concatenate(arrays) for arrays in zip(*parts, strict=True))

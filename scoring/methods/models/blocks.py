"""Hands rows to the compiled kernels, block by block."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from scoring.methods.threads import on_threads

BLOCK = 512  # rows. Bound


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
    return on_threads(lambda some: kernel(some, *arguments), blocks, threads, progress)

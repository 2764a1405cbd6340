"""Spreads blocks of work over threads. Kernels release the GIL; numba's own thread pool does not survive a fork."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

# Up to so many rows, two parts of a fit are made at the same time. Beyond, that would add up too much memory. Bound
SIDE_BY_SIDE = 3_000_000


def on_threads(
    work: Callable[[Any], tuple[np.ndarray, ...]],
    blocks: Sequence[Any],
    threads: int,
    progress: Callable[[float], None] = lambda share: None,
) -> tuple[np.ndarray, ...]:
    """Calls `work(block)` for each block, and joins each of the arrays that it returns, in the order of the blocks.

    If `work` or `progress` raises, as when a job is cancelled, the blocks that have not begun are dropped.

    >>> on_threads(lambda block: (block, -block), [np.array([1, 2]), np.array([3])], threads=2)
    (array([1, 2, 3]), array([-1, -2, -3]))
    """
    pool = ThreadPoolExecutor(threads)
    parts = []
    try:
        for part in pool.map(work, blocks):
            parts.append(part)
            progress(len(parts) / len(blocks))
    finally:
        pool.shutdown(cancel_futures=True)
    return tuple(np.concatenate(arrays) for arrays in zip(*parts, strict=True))

"""One half-step of alternating least squares on who has what."""

import numpy as np
from numba import njit

from scoring.methods.models.blocks import Rows


@njit(nogil=True, cache=True, fastmath=True)
def solve_rows(
    rows: np.ndarray,
    observed: Rows,
    own: np.ndarray,
    other: np.ndarray,
    diagonal: np.ndarray,
    confidence: float,
    steps: int,
) -> tuple[np.ndarray]:
    """Improves these rows of `own` by conjugate gradients on (D + (c - 1) sum of y y') x = c * sum of y.

    The sums run over the row's entries. The axes must be such that D, which is Y'Y plus the penalty, is diagonal.
    """
    size, extra = len(diagonal), np.float32(confidence - 1)
    solved = np.empty((len(rows), size), np.float32)
    residual, direction, image = np.empty(size, np.float32), np.empty(size, np.float32), np.empty(size, np.float32)
    for at, row in enumerate(rows):
        columns, point = observed.columns[observed.starts[row] : observed.starts[row + 1]], solved[at]
        for axis in range(size):
            point[axis] = own[row, axis]
        _apply(point, columns, other, diagonal, extra, np.float32(confidence), image)
        for axis in range(size):
            residual[axis] = -image[axis]
            direction[axis] = residual[axis] / diagonal[axis]
        left = _dot(residual, direction)
        for _ in range(steps):
            if left < 1e-12:
                break
            _apply(direction, columns, other, diagonal, extra, np.float32(0), image)
            length, before, left = left / _dot(direction, image), left, np.float32(0)
            for axis in range(size):
                point[axis] += length * direction[axis]
                residual[axis] -= length * image[axis]
                left += residual[axis] * residual[axis] / diagonal[axis]
            for axis in range(size):
                direction[axis] = residual[axis] / diagonal[axis] + left / before * direction[axis]
    return (solved,)


@njit(nogil=True, cache=True, fastmath=True)
def _apply(
    vector: np.ndarray,
    columns: np.ndarray,
    other: np.ndarray,
    diagonal: np.ndarray,
    extra: float,
    target: float,
    image: np.ndarray,
) -> None:
    """image = D v + sum of y * (extra * y'v - target)."""
    for axis in range(len(vector)):
        image[axis] = diagonal[axis] * vector[axis]
    for column in columns:
        product = np.float32(0)
        for axis in range(len(vector)):
            product += other[column, axis] * vector[axis]
        amount = extra * product - target
        for axis in range(len(vector)):
            image[axis] += amount * other[column, axis]


@njit(nogil=True, cache=True, fastmath=True)
def _dot(one: np.ndarray, other: np.ndarray) -> np.float32:
    total = np.float32(0)
    for axis in range(len(one)):
        total += one[axis] * other[axis]
    return total

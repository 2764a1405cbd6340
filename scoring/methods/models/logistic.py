"""Logistic regression with a normal prior on each weight. It finds the most probable weights, which minimise

    sum of log(1 + exp(z)) - y * z  +  sum of ((w - prior mean) / prior deviation)^2 / 2,    z = offset + X w

Bishop 2006, "Pattern Recognition and Machine Learning", section 4.5. SciPy's L-BFGS does the search.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import expit

Blocks = Sequence[Any]  # dense or sparse matrices side by side, each with a row per example

# The search ends when a step gains less than this share of the loss. Convention
TOLERANCE = 1e-7


def fit_logistic(
    blocks: Blocks,
    targets: np.ndarray,
    prior_deviation: ArrayLike,
    prior_mean: ArrayLike = 0,
    offset: ArrayLike = 0,
    tolerance: float = TOLERANCE,
) -> np.ndarray:
    """A weight per column, and per output if `targets` has several. A target is a probability, or NaN for none.

    >>> x = np.array([[1.0], [1], [1], [1]])
    >>> expit(fit_logistic([x], np.array([1, 1, 1, 0]), prior_deviation=1000)).round(2)
    array([0.75])
    """
    from scipy.optimize import minimize  # slow to load, and only a fit needs it

    # The search runs on weights scaled by a bound on the curvature, so that it treats all columns alike.
    squares = np.concatenate([_column_squares(block) for block in blocks])
    per_column = (-1, *[1] * (targets.ndim - 1))
    deviation, mean = (
        np.broadcast_to(each, len(squares)).reshape(per_column) for each in (prior_deviation, prior_mean)
    )
    scale = (squares.reshape(per_column) / 4 + deviation**-2.0) ** -0.5
    shape = (len(squares), *targets.shape[1:])

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        change = scale * flat.reshape(shape)
        logits = offset + predict_logits(blocks, mean + change)
        errors = np.nan_to_num(expit(logits) - targets)
        gradient = np.concatenate([block.T @ errors.astype(block.dtype) for block in blocks]) + change / deviation**2
        loss = log_loss(logits, targets).sum() + ((change / deviation) ** 2).sum() / 2
        return loss, (scale * gradient).ravel()

    found = minimize(
        loss_and_gradient, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options={"ftol": tolerance}
    )
    return mean + scale * found.x.reshape(shape)


def predict_logits(blocks: Blocks, weights: np.ndarray) -> np.ndarray:
    """X w."""
    ends = np.cumsum([block.shape[1] for block in blocks])
    parts = zip(blocks, np.split(weights, ends[:-1]), strict=True)
    return np.sum([block @ part.astype(block.dtype) for block, part in parts], axis=0)


def log_loss(logits: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Per target, and 0 where there is none."""
    return np.nan_to_num(np.logaddexp(0, logits, dtype=float) - targets * logits)


def _column_squares(block: Any) -> np.ndarray:
    return block.power(2).sum(axis=0) if sparse.issparse(block) else np.einsum("rc,rc->c", block, block)

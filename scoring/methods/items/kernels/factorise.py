"""One half-step of variational matrix factorisation."""

import numpy as np
from numba import njit

from scoring.methods.items.blocks import Rows


@njit(nogil=True, cache=True, fastmath=True)
def update_factors(
    rows: np.ndarray,
    ratings: Rows,
    means: np.ndarray,
    variances: np.ndarray,
    other_means: np.ndarray,
    other_variances: np.ndarray,
    priors: np.ndarray,
    prior_variances: np.ndarray,
    noise: float,
) -> tuple[np.ndarray]:
    """Updates these rows of `means` and `variances` in place, given the other side. Returns their expected errors.

    A factor whose prior variance is 0 keeps its prior value.
    """
    size = means.shape[1]
    gram, pull = np.empty((size, size), np.float32), np.empty(size, np.float32)
    errors = np.zeros(len(rows))
    for at, row in enumerate(rows):
        gram.fill(0)
        pull.fill(0)
        error = 0.0
        for entry in range(ratings.starts[row], ratings.starts[row + 1]):
            other, rating = ratings.columns[entry], ratings.values[entry]
            error += rating * rating
            for factor in range(size):
                value = other_means[other, factor]
                pull[factor] += value * rating
                for second in range(size):
                    gram[factor, second] += value * other_means[other, second]
                gram[factor, factor] += other_variances[other, factor]
        for factor in range(size):
            rest = pull[factor] + gram[factor, factor] * means[row, factor]
            for second in range(size):
                rest -= gram[factor, second] * means[row, second]
            share = 1 / (noise + prior_variances[factor] * gram[factor, factor])
            means[row, factor] = (prior_variances[factor] * rest + noise * priors[row, factor]) * share
            variances[row, factor] = noise * prior_variances[factor] * share
        for factor in range(size):
            error += variances[row, factor] * gram[factor, factor] - 2 * pull[factor] * means[row, factor]
            for second in range(size):
                error += means[row, factor] * gram[factor, second] * means[row, second]
        errors[at] = error
    return (errors,)

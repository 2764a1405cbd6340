"""One half-step of Bayesian matrix factorisation."""

from typing import NamedTuple

import numpy as np
from numba import njit

from scoring.methods.models.blocks import Rows


class Posterior(NamedTuple):
    """About the people, or about the items. A rating's noise is the product of its two sides' noises."""

    means: np.ndarray  # rows by factors
    variances: np.ndarray
    priors: np.ndarray
    prior_variances: np.ndarray  # per factor; one of 0 holds the factor at its prior
    noises: np.ndarray  # per row


@njit(nogil=True, cache=True, fastmath=True)
def update_factors(
    rows: np.ndarray, ratings: Rows, own: Posterior, other: Posterior, shocks: np.ndarray
) -> tuple[np.ndarray]:
    """Updates these rows in place. Returns each one's sum of expected squared errors over the other side's noises.

    With no `shocks` it is a step of variational Bayes. With standard normal ones it is a step of Gibbs sampling.
    """
    means, variances, priors, prior_variances, noises = own
    size = means.shape[1]
    gram, moment = np.empty((size, size), np.float32), np.empty(size, np.float32)
    errors = np.zeros(len(rows))
    for at, row in enumerate(rows):
        gram.fill(0)
        moment.fill(0)
        error = 0.0
        for entry in range(ratings.starts[row], ratings.starts[row + 1]):
            column, rating = ratings.columns[entry], ratings.values[entry]
            weight = np.float32(1) / other.noises[column]
            error += weight * rating * rating
            for factor in range(size):
                value = weight * other.means[column, factor]
                moment[factor] += value * rating
                for second in range(size):
                    gram[factor, second] += value * other.means[column, second]
                gram[factor, factor] += weight * other.variances[column, factor]
        for factor in range(size):
            rest = moment[factor] + gram[factor, factor] * means[row, factor]
            for second in range(size):
                rest -= gram[factor, second] * means[row, second]
            share = np.float32(1) / (noises[row] + prior_variances[factor] * gram[factor, factor])
            means[row, factor] = (prior_variances[factor] * rest + noises[row] * priors[row, factor]) * share
            variance = noises[row] * prior_variances[factor] * share
            if len(shocks):
                means[row, factor] += np.sqrt(variance) * shocks[row, factor]
            else:
                variances[row, factor] = variance
        for factor in range(size):
            error += variances[row, factor] * gram[factor, factor] - 2 * moment[factor] * means[row, factor]
            for second in range(size):
                error += means[row, factor] * gram[factor, second] * means[row, second]
        errors[at] = max(error, 0)
    return (errors,)

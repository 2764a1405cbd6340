"""Bayesian matrix factorisation with side information, which learns its own regularisation.

    rating(u, i) ~ Normal(x_u . y_i, noise),    x_u ~ Normal(A * side features of u, prior variances), and y_i likewise

So a person or an item with few ratings starts from others like it. Ratings must have mean 0 and variance 1.

`variational` follows Lim and Teh 2007, "Variational Bayesian Approach to Movie Rating Prediction". `gibbs` follows
Salakhutdinov and Mnih 2008, "Bayesian Probabilistic Matrix Factorization using Markov Chain Monte Carlo". The prior
means are regressed on side features as in Agarwal and Chen 2009, "Regression-based Latent Factor Models".
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from scoring.methods.models.blocks import Rows, in_blocks

# Factor 0 is a person's bias and factor 1 an item's. The other side holds each at 1. Factor 2 is the first free one.
USER_BIAS, ITEM_BIAS, FIRST_FREE = 0, 1, 2

# Where the search starts: the factors' prior variance, a rating's noise, and the items' random factors. Tuned
START_VARIANCE, START_NOISE, START_DEVIATION = 0.15, 0.75, 0.3
START_SHRINKAGE = 3  # ratings of 0 added to an item's mean, from which its first free factor starts. Convention
SIDE_RIDGE = 100  # the penalty in the regression of factors on side features. Tuned
# The first sweeps are far from the answer, and would shrink some factors away if they set the prior variances. Tuned
SETTLING_SWEEPS = 3
ROWS_AT_ONCE = 16_384  # Bound

# `variational` has a factor for each rating per person or item, within these limits. Tuned
FEWEST_FACTORS, MOST_FACTORS = 3, 24
# It sweeps until it has read so many ratings, within these limits. Tuned
SWEPT_RATINGS, FEWEST_SWEEPS, MOST_SWEEPS = 1_500_000, 6, 16

GIBBS_FACTORS = 10  # Tuned
BURN_IN = 40  # sweeps that are thrown away. Tuned
WINDOW = 50  # sweeps in which the factors drift so little that their mean stands for their samples. Tuned
# A person's or an item's noise is drawn as if it had so many more ratings of the usual noise. Tuned
USER_NOISE_PRIOR, ITEM_NOISE_PRIOR = 3, 10


class Sides(NamedTuple):
    """An array with a row for each person, and one with a row for each item."""

    users: np.ndarray
    items: np.ndarray


def variational(ratings: sparse.csr_array, side_features: Sides, threads: int, random: np.random.Generator) -> Sides:
    """The posterior means of the factors."""
    size = int(np.clip(1 + ratings.nnz // sum(ratings.shape), FEWEST_FACTORS, MOST_FACTORS))
    sweeps = int(np.clip(SWEPT_RATINGS // (ratings.nnz + 1), FEWEST_SWEEPS, MOST_SWEEPS))
    users, items = _start(ratings, side_features, size, random)
    for sweep in range(sweeps):
        squared_errors = users.update(items, sweep, threads)
        users.posterior.noises[:] = (squared_errors.sum() + 1) / (ratings.nnz + 1)
        items.update(users, sweep, threads)
    return Sides(users.posterior.means, items.posterior.means)


def gibbs(ratings: sparse.csr_array, side_features: Sides, windows: int, random: np.random.Generator) -> Sides:
    """Each window's mean factors side by side, scaled so that a dot product is the mean prediction of the chain.

    Each person and each item has a noise of its own.
    """
    users, items = _start(ratings, side_features, GIBBS_FACTORS, random)
    sums = [np.zeros((size, windows, GIBBS_FACTORS), np.float32) for size in ratings.shape]
    for sweep in range(BURN_IN + windows * WINDOW):
        usual_noise = 1 / np.mean(1 / users.posterior.noises)
        users.draw_noises(users.update(items, sweep, 1, random), usual_noise, USER_NOISE_PRIOR, random)
        items.draw_noises(items.update(users, sweep, 1, random), 1, ITEM_NOISE_PRIOR, random)
        if sweep >= BURN_IN:
            for total, side in zip(sums, (users, items), strict=True):
                total[:, (sweep - BURN_IN) // WINDOW] += side.posterior.means
    return Sides(*(total.reshape(len(total), -1) / (WINDOW * windows**0.5) for total in sums))


class _Side:
    """The people or the items, while they are being fitted."""

    def __init__(self, ratings: sparse.csr_array, side_features: np.ndarray, constant: int, means: np.ndarray) -> None:
        """`constant` is the factor that this side holds at 1."""
        from scoring.methods.models.kernels.factorise import Posterior

        standardised = (side_features - side_features.mean(axis=0)) / (side_features.std(axis=0) + 1e-3)
        self.design = np.insert(standardised, 0, 1, axis=1).astype(np.float32, copy=False)
        ridge = SIDE_RIDGE * np.eye(self.design.shape[1])
        self.covariance = np.linalg.inv(self.design.T @ self.design + ridge).astype(np.float32)
        self.ratings, self.counts, self.constant = Rows.of(ratings), np.diff(ratings.indptr), constant
        self.posterior = Posterior(
            means=means,
            variances=np.zeros_like(means),
            priors=np.zeros_like(means),
            prior_variances=np.full(means.shape[1], START_VARIANCE, np.float32),
            noises=np.ones(len(means), np.float32),
        )
        means[:, constant] = self.posterior.priors[:, constant] = 1
        self.posterior.prior_variances[constant] = 0

    def update(self, other: "_Side", sweep: int, threads: int, random: np.random.Generator | None = None) -> np.ndarray:
        """Updates the factors and then their priors. Returns each row's squared errors. With `random` it samples."""
        from scoring.methods.models.kernels.factorise import update_factors

        means, variances, priors, prior_variances, _ = self.posterior
        shocks = random.standard_normal(means.shape, np.float32) if random else means[:0]
        arguments = self.ratings, self.posterior, other.posterior, shocks
        (errors,) = in_blocks(update_factors, np.arange(len(means)), *arguments, threads=threads, block=ROWS_AT_ONCE)
        coefficients = self.covariance @ (self.design.T @ means)
        if random:
            noise = np.linalg.cholesky(self.covariance) @ random.standard_normal(coefficients.shape, np.float32)
            coefficients += noise * np.sqrt(prior_variances)
        np.matmul(self.design, coefficients, out=priors)
        priors[:, self.constant] = 1
        if sweep >= SETTLING_SWEEPS:
            prior_variances[:] = np.einsum("rf->f", (means - priors) ** 2 + variances) / len(means)
        return errors

    def draw_noises(self, errors: np.ndarray, usual: float, prior: float, random: np.random.Generator) -> None:
        """From their scaled inverse chi-squared posterior."""
        self.posterior.noises[:] = (prior * usual + errors) / random.chisquare(prior + self.counts)


def _start(ratings: sparse.csr_array, features: Sides, size: int, random: np.random.Generator) -> tuple[_Side, _Side]:
    by_item = ratings.T.tocsr()
    item_factors = START_DEVIATION * random.standard_normal((ratings.shape[1], size), np.float32)
    item_factors[:, ITEM_BIAS] = 0
    # The first thing to learn is who rates good and bad items far apart.
    item_factors[:, FIRST_FREE] = by_item.sum(axis=1) / (np.diff(by_item.indptr) + START_SHRINKAGE)
    users = _Side(ratings, features.users, ITEM_BIAS, np.zeros((ratings.shape[0], size), np.float32))
    users.posterior.noises[:] = START_NOISE
    return users, _Side(by_item, features.items, USER_BIAS, item_factors)

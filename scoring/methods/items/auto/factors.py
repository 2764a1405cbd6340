"""Bayesian matrix factorisation, which learns its own regularisation.

A person's or an item's factors are drawn around a linear function of their traits, so that one with few ratings
starts from others like it. Ratings must have mean 0 and variance 1.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from scoring.methods.items.blocks import Rows, in_blocks

# Factor 0 is a person's bias and factor 1 an item's. The other side holds each at 1.
USER_BIAS, ITEM_BIAS = 0, 1
FIRST_VARIANCE, FIRST_NOISE, RIDGE = 0.15, 0.75, 100
ROWS_AT_ONCE = 16_384

FEWEST_FACTORS, MOST_FACTORS = 3, 24
FEWEST_SWEEPS, MOST_SWEEPS, SWEPT_RATINGS = 6, 16, 1_500_000

SAMPLED_FACTORS, BURN_IN, STRETCH = 10, 40, 50
# A noise is drawn as if the person, or the item, had so many more ratings of the usual noise.
USUAL_USER, USUAL_ITEM = 3, 10


class Sides(NamedTuple):
    """An array with a row for each person, and one with a row for each item."""

    users: np.ndarray
    items: np.ndarray


class _Side:
    """The people or the items, while they are being fitted."""

    def __init__(self, ratings: sparse.csr_array, traits: np.ndarray, constant: int, means: np.ndarray) -> None:
        from scoring.methods.items.kernels.factorise import Beliefs

        traits = (traits - traits.mean(axis=0)) / (traits.std(axis=0) + 1e-3)
        self.traits = np.insert(traits, 0, 1, axis=1).astype(np.float32, copy=False)
        ridge = RIDGE * np.eye(self.traits.shape[1])
        self.covariance = np.linalg.inv(self.traits.T @ self.traits + ridge).astype(np.float32)
        self.ratings, self.counts, self.constant = Rows.of(ratings), np.diff(ratings.indptr), constant
        prior_variances, noises = np.full(means.shape[1], FIRST_VARIANCE, np.float32), np.ones(len(means), np.float32)
        self.beliefs = Beliefs(means, np.zeros_like(means), np.zeros_like(means), prior_variances, noises)
        means[:, constant], self.beliefs.priors[:, constant], prior_variances[constant] = 1, 1, 0

    def update(self, other: "_Side", sweep: int, threads: int, random: np.random.Generator | None = None) -> np.ndarray:
        """Returns each row's errors. With `random` it samples."""
        from scoring.methods.items.kernels.factorise import update_factors

        means, variances, priors, prior_variances, _ = self.beliefs
        shocks = random.standard_normal(means.shape, np.float32) if random else means[:0]
        state = self.ratings, self.beliefs, other.beliefs, shocks
        (errors,) = in_blocks(update_factors, np.arange(len(means)), *state, threads=threads, block=ROWS_AT_ONCE)
        slopes = self.covariance @ (self.traits.T @ means)
        if random:
            doubt = np.linalg.cholesky(self.covariance) @ random.standard_normal(slopes.shape, np.float32)
            slopes += doubt * np.sqrt(prior_variances)
        np.matmul(self.traits, slopes, out=priors)
        priors[:, self.constant] = 1
        # The first sweeps start far from the answer, and would shrink some factors away.
        if sweep > 2:
            prior_variances[:] = np.einsum("rf->f", (means - priors) ** 2 + variances) / len(means)
        return errors

    def draw_noises(self, errors: np.ndarray, usual: float, weight: float, random: np.random.Generator) -> None:
        self.beliefs.noises[:] = (weight * usual + errors) / random.chisquare(weight + self.counts)


def variational(ratings: sparse.csr_array, traits: Sides, threads: int, random: np.random.Generator) -> Sides:
    """Lim and Teh 2007, "Variational Bayesian Approach to Movie Rating Prediction". A few sweeps are enough."""
    # More ratings per person and item support more factors.
    size = int(np.clip(1 + ratings.nnz // sum(ratings.shape), FEWEST_FACTORS, MOST_FACTORS))
    users, items = _start(ratings, traits, size, random)
    for sweep in range(int(np.clip(SWEPT_RATINGS // (ratings.nnz + 1), FEWEST_SWEEPS, MOST_SWEEPS))):
        errors = users.update(items, sweep, threads)
        users.beliefs.noises[:] = (errors.sum() + 1) / (ratings.nnz + 1)
        items.update(users, sweep, threads)
    return Sides(users.beliefs.means, items.beliefs.means)


def sampled(ratings: sparse.csr_array, traits: Sides, stretches: int, random: np.random.Generator) -> Sides:
    """Gibbs sampling (Salakhutdinov and Mnih 2008), with a noise for each person and item. It takes many sweeps.

    Factors drift little within a stretch of the chain, so the stretch's mean stands for its samples.
    """
    users, items = _start(ratings, traits, SAMPLED_FACTORS, random)
    sums = [np.zeros((size, stretches, SAMPLED_FACTORS), np.float32) for size in ratings.shape]
    for sweep in range(BURN_IN + stretches * STRETCH):
        usual = 1 / np.mean(1 / users.beliefs.noises)
        users.draw_noises(users.update(items, sweep, 1, random), usual, USUAL_USER, random)
        items.draw_noises(items.update(users, sweep, 1, random), 1, USUAL_ITEM, random)
        if sweep >= BURN_IN:
            for total, side in zip(sums, (users, items), strict=True):
                total[:, (sweep - BURN_IN) // STRETCH] += side.beliefs.means
    return Sides(*(total.reshape(len(total), -1) / (STRETCH * stretches**0.5) for total in sums))


def _start(ratings: sparse.csr_array, traits: Sides, size: int, random: np.random.Generator) -> tuple[_Side, _Side]:
    by_item = ratings.T.tocsr()
    start = 0.3 * random.standard_normal((ratings.shape[1], size), np.float32)
    # The first thing to learn is who rates good and bad items far apart.
    start[:, ITEM_BIAS], start[:, 2] = 0, by_item.sum(axis=1) / (np.diff(by_item.indptr) + 3)
    users = _Side(ratings, traits.users, ITEM_BIAS, np.zeros((ratings.shape[0], size), np.float32))
    users.beliefs.noises[:] = FIRST_NOISE
    return users, _Side(by_item, traits.items, USER_BIAS, start)

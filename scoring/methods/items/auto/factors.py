"""Matrix factorisation by variational Bayes, which learns its own regularisation (Lim and Teh 2007).

A person's or an item's factors are drawn around a linear function of what else is known about them, so that one
with few ratings starts from others like it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from scoring.methods.items.blocks import Rows, in_blocks

# Factor 0 is a person's bias and factor 1 an item's. The other side holds each at 1.
USER_BIAS, ITEM_BIAS = 0, 1
FEWEST_FACTORS, MOST_FACTORS = 4, 24
FEWEST_SWEEPS, MOST_SWEEPS, SWEPT_RATINGS = 10, 16, 2_000_000
FIRST_VARIANCE = 0.15
RIDGE = 100
ROWS_AT_ONCE = 16_384


@dataclass
class _Side:
    """The people or the items, while they are being fitted."""

    ratings: Rows
    traits: np.ndarray
    regression: np.ndarray  # turns the traits' products with a target into coefficients
    constant: int
    means: np.ndarray
    variances: np.ndarray
    priors: np.ndarray
    prior_variances: np.ndarray

    @classmethod
    def of(cls, ratings: sparse.csr_array, traits: np.ndarray, constant: int, means: np.ndarray) -> Self:
        traits = (traits - traits.mean(axis=0, dtype=float)) / (traits.std(axis=0, dtype=float) + 1e-4)
        traits = np.column_stack([np.ones(len(traits)), traits]).astype(np.float32)
        regression = np.linalg.inv(traits.T @ traits + RIDGE * np.eye(traits.shape[1])).astype(np.float32)
        priors, prior_variances = np.zeros_like(means), np.full(means.shape[1], FIRST_VARIANCE, np.float32)
        means[:, constant], priors[:, constant], prior_variances[constant] = 1, 1, 0
        return cls(Rows.of(ratings), traits, regression, constant, means, np.zeros_like(means), priors, prior_variances)

    def update(self, other: "_Side", noise: float, settled: bool, threads: int) -> float:
        """Returns the expected squared error, summed over the ratings."""
        from scoring.methods.items.kernels.factorise import update_factors

        state = (self.means, self.variances, other.means, other.variances, self.priors, self.prior_variances, noise)
        rows = np.arange(len(self.means))
        (errors,) = in_blocks(update_factors, rows, self.ratings, *state, threads=threads, block=ROWS_AT_ONCE)
        self.priors = self.traits @ (self.regression @ (self.traits.T @ self.means))
        self.priors[:, self.constant] = 1
        if settled:
            self.prior_variances = np.full(len(rows), 1 / len(rows), np.float32) @ (
                (self.means - self.priors) ** 2 + self.variances
            )
        return errors.sum()


def factorise(
    ratings: sparse.csr_array, user_traits: np.ndarray, item_traits: np.ndarray, threads: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The people's and the items' factors, whose products predict `ratings`. These have mean 0 and variance 1."""
    # More ratings per person and item support more factors.
    size = int(np.clip(2 + ratings.nnz // sum(ratings.shape), FEWEST_FACTORS, MOST_FACTORS))
    by_item = ratings.T.tocsr()
    start = 0.3 * np.random.default_rng(seed).standard_normal((ratings.shape[1], size), np.float32)
    # The first thing to learn is who rates good and bad items far apart.
    start[:, ITEM_BIAS], start[:, 2] = 0, by_item.sum(axis=1) / (np.diff(by_item.indptr) + 3)
    users = _Side.of(ratings, user_traits, ITEM_BIAS, np.zeros((ratings.shape[0], size), np.float32))
    items = _Side.of(by_item, item_traits, USER_BIAS, start)
    noise = 0.75
    for sweep in range(int(np.clip(SWEPT_RATINGS // (ratings.nnz + 1), FEWEST_SWEEPS, MOST_SWEEPS))):
        users.update(items, noise, sweep > 2, threads)
        noise = (items.update(users, noise, sweep > 2, threads) + 1) / (ratings.nnz + 1)
    return users.means, items.means

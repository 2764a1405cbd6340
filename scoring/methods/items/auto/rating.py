"""Predicts ratings.

    rating = (variational MF + MLP(rating features) + Gibbs MF) / 2

The MLP is trained on the errors that variational MF makes on held-out ratings. Gibbs sampling takes hundreds of sweeps,
so it joins in only on small data.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from scoring.methods.items.auto.rating_features import KnownRatings, RatingFeatures, SideInformation, with_stranger
from scoring.methods.items.feedback import Feedback
from scoring.methods.models.bayesian_mf import WINDOW, gibbs
from scoring.methods.models.mlp import BATCH, MLP
from scoring.methods.stored_names import stored

FEWEST_RATINGS = 2000  # with fewer, variational MF stands alone. Convention
# One part in `FOLDS` is held out at a time, until there are about so many errors to train on. Tuned
FOLDS, TRAINING_ERRORS = 8, 130_000
GROUP = 16  # errors in one of the MLP's groups, so that a batch has 512. Tuned
# The weight decay is `TOTAL_DECAY` over the number of errors: a fixed prior, against growing evidence. Tuned
EPOCHS, LEARNING_RATE, TOTAL_DECAY = 8, 0.005, 30_000
# With fewer held-out ratings of people, or items, that have no other, nothing is known of how those differ. Convention
FEWEST_COLD = 100
# Gibbs sampling may read so many ratings in all, and a person or an item costs as much as four. Bound
GIBBS_BUDGET, RATINGS_PER_ROW = 25_000_000, 4
FEWEST_WINDOWS, MOST_WINDOWS = 3, 10  # of its chain. With fewer it is left out. Tuned


@stored("items.rating_model")
@dataclass(frozen=True)
class RatingModel:
    mean: float
    deviation: float
    features: RatingFeatures
    # Each person's and item's row in the features, and a last one for a stranger.
    user_rows: np.ndarray
    item_rows: np.ndarray
    correction: MLP | None = None
    feature_bounds: np.ndarray | None = None  # the least and the greatest of each that the correction was trained on
    gibbs_factors: tuple[np.ndarray, np.ndarray] | None = None  # the people's and the items'

    @classmethod
    def fit(cls, feedback: Feedback, friends: sparse.csr_array, threads: int, seed: int) -> Self:
        random, ratings = np.random.default_rng(seed), feedback.ratings
        is_rated = ~np.isnan(ratings.data)
        mean = float(ratings.data[is_rated].mean(dtype=float))
        deviation = float(ratings.data[is_rated].std(dtype=float))
        standardised = (ratings.data - mean) / (deviation or 1)
        # All folds share it. It sees which held-out pairs exist, but not their values.
        side = SideInformation.of(feedback, friends, random)

        def features_from(entries: np.ndarray) -> RatingFeatures:
            return RatingFeatures.fit(_known(ratings, standardised, entries), side, threads, random)

        features = features_from(is_rated)
        n_users, n_items = ratings.shape
        user_rows, item_rows = _rows(feedback.users[is_rated], n_users), _rows(ratings.indices[is_rated], n_items)
        if is_rated.sum() < FEWEST_RATINGS:
            return cls(mean, deviation, features, user_rows, item_rows)
        correction, bounds = _train_correction(feedback, standardised, features_from, random)
        factors = _gibbs_factors(_known(ratings, standardised, is_rated), side, random)
        return cls(mean, deviation, features, user_rows, item_rows, correction, bounds, factors)

    def predict(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """Normalised ratings, for arrays of the shape (groups, members)."""
        users, items = self.user_rows[users], self.item_rows[items]
        standardised, features = self.features.stacked(users, items)
        if self.correction and self.feature_bounds is not None:
            # Beyond what it was trained on, a network's output grows without limit.
            standardised = standardised + self.correction(features.clip(*self.feature_bounds))
        if self.gibbs_factors:
            user_factors, item_factors = self.gibbs_factors
            standardised = (standardised + np.einsum("gmf,gmf->gm", user_factors[users], item_factors[items])) / 2
        return self.mean + self.deviation * standardised


def _known(ratings: sparse.csr_array, standardised: np.ndarray, entries: np.ndarray) -> KnownRatings:
    kept_before = np.insert(np.cumsum(entries, dtype=np.int32), 0, 0)
    cells = ratings.indices[entries], kept_before[ratings.indptr]
    return KnownRatings(
        sparse.csr_array((ratings.data[entries], *cells), ratings.shape),
        sparse.csr_array((standardised[entries], *cells), ratings.shape),
    )


def _rows(rated: np.ndarray, size: int) -> np.ndarray:
    """From the person, or the item, of each rating. One with none is a stranger, unless such were often held out."""
    counts = np.bincount(rated, minlength=size + 1)
    rows = np.append(np.arange(size, dtype=np.int32), np.int32(-1))
    # Whoever has a single rating has none while it is held out.
    knows_cold_starts = len(rated) >= FEWEST_RATINGS and np.count_nonzero(counts == 1) >= FEWEST_COLD
    return rows if knows_cold_starts else np.where(counts > 0, rows, -1)


def _train_correction(
    feedback: Feedback,
    standardised: np.ndarray,
    features_from: Callable[[np.ndarray], RatingFeatures],
    random: np.random.Generator,
) -> tuple[MLP, np.ndarray]:
    """The MLP, and the bounds of its features."""
    is_rated = ~np.isnan(standardised)
    fold = np.where(is_rated, random.integers(FOLDS, size=len(is_rated), dtype=np.int8), -1)
    folds_needed = int(np.clip(round(FOLDS * TRAINING_ERRORS / is_rated.sum()), 1, FOLDS))
    features_by_fold, errors_by_fold = [], []
    for number in range(folds_needed):
        held = random.permutation(np.flatnonzero(fold == number))[: 2 * TRAINING_ERRORS]
        held = held[: len(held) // GROUP * GROUP].reshape(-1, GROUP)
        from_the_rest = features_from(is_rated & (fold != number))
        predicted, features = from_the_rest.stacked(feedback.users[held], feedback.ratings.indices[held])
        features_by_fold.append(features)
        errors_by_fold.append(standardised[held] - predicted)
        del from_the_rest
    features, errors = np.concatenate(features_by_fold), np.concatenate(errors_by_fold)

    def gradient(groups: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        """Of half the squared error."""
        return outputs - errors[groups]

    steps = EPOCHS * len(features) // BATCH
    correction = MLP.fit(features, gradient, steps, LEARNING_RATE, TOTAL_DECAY / errors.size, random)
    bounds = np.stack([features.min(axis=(0, 2)), features.max(axis=(0, 2))])
    return correction, bounds[..., None]


def _gibbs_factors(
    known: KnownRatings, side: SideInformation, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray] | None:
    ratings = known.standardised
    cost_of_a_sweep = ratings.nnz + RATINGS_PER_ROW * sum(ratings.shape)
    windows = min(GIBBS_BUDGET // (cost_of_a_sweep * WINDOW), MOST_WINDOWS)
    if windows < FEWEST_WINDOWS:
        return None
    factors = gibbs(ratings, known.counts(side), windows, random)
    return with_stranger(factors.users), with_stranger(factors.items)

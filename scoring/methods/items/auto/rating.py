"""Predicts ratings: a factor model, corrected by a network that has seen its errors on held-out ratings."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from scoring.methods.items.auto.perceptron import BATCH, Perceptron
from scoring.methods.items.auto.portraits import Background, Portraits
from scoring.methods.items.feedback import Feedback

# One part in FOLDS is held out at a time, until there are about so many errors to learn from.
FOLDS, ERRORS = 8, 90_000
# With fewer ratings than this, the correction stays 0.
FEWEST_RATINGS = 2000
GROUP = 16
EPOCHS, RATE = 8, 0.005
# The network's weight decay is this, over the number of errors.
DECAY = 30_000


@dataclass(frozen=True)
class Rating:
    mean: float
    spread: float
    portraits: Portraits
    correction: Perceptron

    @classmethod
    def fit(cls, feedback: Feedback, friends: sparse.csr_array, threads: int, seed: int) -> Self:
        random, grades = np.random.default_rng(seed), feedback.grades
        rated = ~np.isnan(grades.data)
        mean, spread = float(grades.data[rated].mean(dtype=float)), float(grades.data[rated].std(dtype=float))
        standard, background = (grades.data - mean) / (spread or 1), Background.of(feedback, friends, random)

        def portray(known: np.ndarray) -> Portraits:
            starts = np.insert(np.cumsum(known, dtype=np.int32), 0, 0)[grades.indptr]
            part = sparse.csr_array((grades.data[known], grades.indices[known], starts), grades.shape)
            return Portraits.fit(part, standard[known], background, threads, seed)

        portraits, nothing = portray(rated), np.zeros((0, GROUP), int)
        features, targets = [portraits.features(nothing, nothing)], [standard[nothing]]
        fold = np.where(rated, random.integers(FOLDS, size=grades.nnz, dtype=np.int8), -1)
        for held in range(_folds(int(rated.sum()))):
            pairs = random.permutation(np.flatnonzero(fold == held))[: 2 * ERRORS]
            pairs = pairs[: len(pairs) // GROUP * GROUP].reshape(-1, GROUP)
            features.append(portray(rated & (fold != held)).features(feedback.users[pairs], grades.indices[pairs]))
            targets.append(standard[pairs])
        inputs = np.concatenate(features)
        errors = np.concatenate(targets) - inputs[:, 0]
        steps, decay = EPOCHS * len(inputs) // BATCH, DECAY / (errors.size + 1)
        correction = Perceptron.fit(
            inputs, lambda groups, outputs: outputs - errors[groups], steps, RATE, decay, random
        )
        return cls(mean, spread, portraits, correction)

    def grades(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """For arrays of the shape (groups, members)."""
        features = self.portraits.features(users, items)
        return self.mean + self.spread * (features[:, 0] + self.correction(features))


def _folds(ratings: int) -> int:
    return min(max(round(FOLDS * ERRORS / ratings), 1), FOLDS) if ratings >= FEWEST_RATINGS else 0

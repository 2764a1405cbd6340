"""Predicts ratings: a factor model, corrected by a network that has seen its errors on held-out ratings."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from scoring.methods.items.auto.factors import STRETCH, sampled
from scoring.methods.items.auto.perceptron import BATCH, Perceptron
from scoring.methods.items.auto.portraits import Background, Known, Portraits, with_stranger
from scoring.methods.items.feedback import Feedback

# With fewer ratings than this, the factor model stands alone.
FEWEST_RATINGS = 2000
# One part in FOLDS is held out at a time, until there are about so many errors to learn from.
FOLDS, ERRORS = 8, 130_000
GROUP = 16
EPOCHS, RATE = 8, 0.005
# The network's weight decay is this, over the number of errors.
DECAY = 30_000
# Where the data is small enough to sweep it hundreds of times, a sampled model gives a second opinion.
SWEPT, FEWEST_STRETCHES, MOST_STRETCHES = 25_000_000, 3, 10


@dataclass(frozen=True)
class Rating:
    mean: float
    spread: float
    portraits: Portraits
    correction: Perceptron
    second_opinion: list[np.ndarray]  # the people's and the items' factors, or nothing

    @classmethod
    def fit(cls, feedback: Feedback, friends: sparse.csr_array, threads: int, seed: int) -> Self:
        random, grades = np.random.default_rng(seed), feedback.grades
        rated = ~np.isnan(grades.data)
        mean, spread = float(grades.data[rated].mean(dtype=float)), float(grades.data[rated].std(dtype=float))
        standard, background = (grades.data - mean) / (spread or 1), Background.of(feedback, friends, random)

        def known(entries: np.ndarray) -> Known:
            cells = grades.indices[entries], np.insert(np.cumsum(entries, dtype=np.int32), 0, 0)[grades.indptr]
            return Known(*(sparse.csr_array((each[entries], *cells), grades.shape) for each in (grades.data, standard)))

        def portray(entries: np.ndarray) -> Portraits:
            return Portraits.fit(known(entries), background, threads, random)

        portraits = portray(rated)
        if rated.sum() < FEWEST_RATINGS:
            nobody = np.zeros((0, 1), int)
            return cls(mean, spread, portraits, Perceptron.silent(portraits.features(nobody, nobody).shape[1]), [])
        correction = _learn_correction(feedback, standard, portray, random)
        return cls(mean, spread, portraits, correction, _second_opinion(known(rated), background, random))

    def grades(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """For arrays of the shape (groups, members)."""
        features = self.portraits.features(users, items)
        standard = features[:, 0] + self.correction(features)
        if self.second_opinion:
            people, things = self.second_opinion
            standard = (standard + np.einsum("gmf,gmf->gm", people[users], things[items])) / 2
        return self.mean + self.spread * standard


def _learn_correction(
    feedback: Feedback, standard: np.ndarray, portray: Callable[[np.ndarray], Portraits], random: np.random.Generator
) -> Perceptron:
    rated = ~np.isnan(standard)
    fold = np.where(rated, random.integers(FOLDS, size=len(rated), dtype=np.int8), -1)
    features, targets = [], []
    for held in range(min(max(round(FOLDS * ERRORS / rated.sum()), 1), FOLDS)):
        pairs = random.permutation(np.flatnonzero(fold == held))[: 2 * ERRORS]
        pairs = pairs[: len(pairs) // GROUP * GROUP].reshape(-1, GROUP)
        features.append(portray(rated & (fold != held)).features(feedback.users[pairs], feedback.grades.indices[pairs]))
        targets.append(standard[pairs])
    inputs = np.concatenate(features)
    errors = np.concatenate(targets) - inputs[:, 0]
    steps = EPOCHS * len(inputs) // BATCH
    return Perceptron.fit(
        inputs, lambda groups, outputs: outputs - errors[groups], steps, RATE, DECAY / errors.size, random
    )


def _second_opinion(known: Known, background: Background, random: np.random.Generator) -> list[np.ndarray]:
    sweep = known.grades.nnz + 4 * sum(known.grades.shape)  # a row costs about as much as four ratings
    stretches = min(SWEPT // (sweep * STRETCH), MOST_STRETCHES)
    if stretches < FEWEST_STRETCHES:
        return []
    return [with_stranger(side) for side in sampled(known.standard, known.counts(background), stretches, random)]

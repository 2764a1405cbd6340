"""Predicts ratings: a factor model, corrected by a network that has seen its errors on held-out ratings."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from scoring.methods.items.auto.factors import STRETCH, Sides, sampled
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
# With fewer held-out ratings than this of people, or items, with no other rating, nothing is known of how they differ.
FEWEST_COLD = 100
# Where the data is small enough to sweep it hundreds of times, a sampled model gives a second opinion.
SWEPT, FEWEST_STRETCHES, MOST_STRETCHES = 25_000_000, 3, 10


@dataclass(frozen=True)
class Rating:
    mean: float
    spread: float
    portraits: Portraits
    rows: Sides  # each person's and item's row in the portraits, and a last one for a stranger
    correction: Perceptron
    bounds: np.ndarray  # the least and the greatest of each feature that the correction learned from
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
        n_users, n_items = grades.shape
        rows = Sides(_rows(feedback.users[rated], n_users), _rows(grades.indices[rated], n_items))
        if rated.sum() < FEWEST_RATINGS:
            nobody = np.zeros((0, 1), int)
            count = portraits.features(nobody, nobody).shape[1]
            return cls(mean, spread, portraits, rows, Perceptron.silent(count), np.zeros((2, count, 1), np.float32), [])
        correction, bounds = _learn_correction(feedback, standard, portray, random)
        second_opinion = _second_opinion(known(rated), background, random)
        return cls(mean, spread, portraits, rows, correction, bounds, second_opinion)

    def grades(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """For arrays of the shape (groups, members)."""
        user_rows, item_rows = self.rows
        users, items = user_rows[users], item_rows[items]
        features = self.portraits.features(users, items)
        # Beyond what it learned from, a network's output grows without limit.
        standard = features[:, 0] + self.correction(features.clip(*self.bounds))
        if self.second_opinion:
            people, things = self.second_opinion
            standard = (standard + np.einsum("gmf,gmf->gm", people[users], things[items])) / 2
        return self.mean + self.spread * standard


def _rows(rated: np.ndarray, size: int) -> np.ndarray:
    """From the person, or the item, of each rating. One with none is a stranger, unless such were often held out."""
    counts = np.bincount(rated, minlength=size + 1)
    rows = np.append(np.arange(size, dtype=np.int32), np.int32(-1))
    # Whoever has a single rating has none while it is held out.
    knows_cold = len(rated) >= FEWEST_RATINGS and np.count_nonzero(counts == 1) >= FEWEST_COLD
    return rows if knows_cold else np.where(counts > 0, rows, -1)


def _learn_correction(
    feedback: Feedback, standard: np.ndarray, portray: Callable[[np.ndarray], Portraits], random: np.random.Generator
) -> tuple[Perceptron, np.ndarray]:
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
    correction = Perceptron.fit(
        inputs, lambda groups, outputs: outputs - errors[groups], steps, RATE, DECAY / errors.size, random
    )
    return correction, np.stack([inputs.min(axis=(0, 2)), inputs.max(axis=(0, 2))])[..., None]


def _second_opinion(known: Known, background: Background, random: np.random.Generator) -> list[np.ndarray]:
    sweep = known.grades.nnz + 4 * sum(known.grades.shape)  # a row costs about as much as four ratings
    stretches = min(SWEPT // (sweep * STRETCH), MOST_STRETCHES)
    if stretches < FEWEST_STRETCHES:
        return []
    return [with_stranger(side) for side in sampled(known.standard, known.counts(background), stretches, random)]

"""Learns from the dataset itself how to order a shortlist: it hides some ratings and learns to find them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse, special

from scoring.methods.arithmetic import entries
from scoring.methods.base import Context
from scoring.methods.items.auto.perceptron import BATCH, Perceptron
from scoring.methods.items.auto.signals import Shortlists, Signals
from scoring.methods.items.blocks import in_blocks
from scoring.methods.items.feedback import Feedback

# What share of a person's ratings is hidden, and for what share of people. Some thus play newcomers.
HIDDEN_SHARES = {0.2: 0.85, 0.85: 0.04, 1.0: 0.11}
# It learns from so many lists. A small dataset is split several times to get them.
LISTS, MOST_SPLITS, RATINGS_PER_SPLIT = 16_000, 9, 2000
EPOCHS, MOST_STEPS, RATE, DECAY = 4, 700, 0.01, 0.3
USERS_AT_ONCE = 128
IDEAL_GAIN = np.cumsum(1 / np.log2(np.arange(2, 12)))

Lessons = tuple[np.ndarray, ...]  # per list: the features, the first scores, and each item's worth


@dataclass(frozen=True)
class Ranking:
    signals: Signals
    for_regulars: Perceptron
    for_newcomers: Perceptron

    @classmethod
    def fit(cls, feedback: Feedback, friends: sparse.csr_array, context: Context) -> Self:
        random = np.random.default_rng(context.seed)
        people = np.count_nonzero(np.diff(feedback.grades.indptr))
        splits = min(-(-LISTS // people), 1 + feedback.grades.nnz // RATINGS_PER_SPLIT, MOST_SPLITS)
        lessons, vectors = [], None
        for split in range(splits):
            context.progress(0.6 * split / splits, "Practising on hidden ratings")
            # Each split starts afresh: vectors from another would have seen what this one hides.
            is_hidden = _hide(feedback, random)
            signals = Signals.fit(feedback, ~is_hidden, friends, None, context.threads, random)
            lessons.append(_practise(signals, feedback.matrix(is_hidden), context.threads, random))
            vectors = signals.user_vectors
        context.progress(0.6, "Learning what makes a good list")
        regulars, newcomers = (
            _learn(*map(np.concatenate, zip(*group, strict=True)), random=random)
            for group in zip(*lessons, strict=True)
        )
        context.progress(0.7, "Finding similar items")
        everything = np.ones(feedback.grades.nnz, bool)
        return cls(Signals.fit(feedback, everything, friends, vectors, context.threads, random), regulars, newcomers)

    def chances(self, users: np.ndarray, newcomers: bool) -> tuple[Shortlists, np.ndarray]:
        """The shortlists, and for each item the chance that it is the next one that the person takes from theirs."""
        found = self.signals.shortlists(users, newcomers)
        correction = (self.for_newcomers if newcomers else self.for_regulars)(found.features)
        return found, special.softmax(np.maximum(found.first_score + correction, -1e30), axis=1)


def _hide(feedback: Feedback, random: np.random.Generator) -> np.ndarray:
    shares = random.choice(list(HIDDEN_SHARES), feedback.grades.shape[0], p=list(HIDDEN_SHARES.values()))
    is_hidden = random.random(feedback.grades.nnz, np.float32) < shares.astype(np.float32)[feedback.users]
    is_hidden[0] = False  # so that something is left to learn from
    return is_hidden


def _practise(signals: Signals, hidden: sparse.csr_array, threads: int, random: np.random.Generator) -> list[Lessons]:
    """One split's lessons, for regulars and for newcomers."""
    wanted = hidden.sum(axis=1)
    pupils = np.sort(random.permutation(np.flatnonzero(wanted))[:LISTS])
    is_new = (wanted == np.diff(hidden.indptr))[pupils]

    def lessons(users: np.ndarray, newcomers: bool) -> Lessons:
        found = signals.shortlists(users, newcomers)
        hits = entries(hidden, np.repeat(users, found.items.shape[1]), found.items.ravel()).reshape(found.items.shape)
        # As in NDCG, a hit is worth more to someone with few to find. The root steadies the learning.
        count = np.maximum(hits.sum(axis=1), 1)
        worth = hits * (np.sqrt(count / IDEAL_GAIN[np.minimum(wanted[users], 10) - 1]) / count)[:, None]
        useful = hits.any(axis=1)
        return found.features[useful], found.first_score[useful], worth[useful].astype(np.float32)

    groups = ((pupils[is_new == new], new) for new in (False, True))
    return [in_blocks(lessons, users, new, threads=threads, block=USERS_AT_ONCE) for users, new in groups]


def _learn(features: np.ndarray, first_score: np.ndarray, worth: np.ndarray, random: np.random.Generator) -> Perceptron:
    steps = min(EPOCHS * len(features) // BATCH, MOST_STEPS)
    return Perceptron.fit(features, _softmax_slope(first_score, worth), steps, RATE, DECAY, random)


def _softmax_slope(first_score: np.ndarray, worth: np.ndarray) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """Of the cross-entropy between a list's softmax and its hits."""

    def slope(lists: np.ndarray, corrections: np.ndarray) -> np.ndarray:
        chances = special.softmax(first_score[lists] + corrections, axis=1)
        return chances * worth[lists].sum(axis=1, keepdims=True) - worth[lists]

    return slope

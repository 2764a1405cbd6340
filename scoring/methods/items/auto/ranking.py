"""Learns from the dataset itself how to order a shortlist: it hides some ratings and learns to find them."""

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

# Per list: the features (in half precision, to save memory), the first scores, and each item's worth.
Lessons = tuple[np.ndarray, ...]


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
            learned, vectors = _practise(feedback, friends, context.threads, random)
            lessons.append(learned)
        context.progress(0.6, "Learning what makes a good list")
        regulars, newcomers = (_learn(group, random) for group in zip(*lessons, strict=True))
        lessons.clear()  # the next step needs the most memory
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


def _practise(
    feedback: Feedback, friends: sparse.csr_array, threads: int, random: np.random.Generator
) -> tuple[list[Lessons], np.ndarray]:
    """One split's lessons, for regulars and for newcomers, and the people's vectors that it arrived at."""
    is_hidden = _hide(feedback, random)
    # Each split starts afresh: vectors from another would have seen what this one hides.
    signals, hidden = Signals.fit(feedback, ~is_hidden, friends, None, threads, random), feedback.matrix(is_hidden)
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
        return found.features[useful].astype(np.float16), found.first_score[useful], worth[useful].astype(np.float32)

    groups = ((pupils[is_new == new], new) for new in (False, True))
    learned = [in_blocks(lessons, users, new, threads=threads, block=USERS_AT_ONCE) for users, new in groups]
    return learned, signals.user_vectors


def _learn(splits: tuple[Lessons, ...], random: np.random.Generator) -> Perceptron:
    features, first_score, worth = map(np.concatenate, zip(*splits, strict=True))

    def slope(lists: np.ndarray, corrections: np.ndarray) -> np.ndarray:
        """Of the cross-entropy between a list's softmax and its hits."""
        chances = special.softmax(first_score[lists] + corrections, axis=1)
        return chances * worth[lists].sum(axis=1, keepdims=True) - worth[lists]

    return Perceptron.fit(features, slope, min(EPOCHS * len(features) // BATCH, MOST_STEPS), RATE, DECAY, random)

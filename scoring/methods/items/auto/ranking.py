"""Learns from the dataset itself how to order a shortlist: it hides some ratings and learns to find them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse, special

from scoring.methods.arithmetic import entries
from scoring.methods.base import Context
from scoring.methods.items.auto.perceptron import BATCH, Perceptron
from scoring.methods.items.auto.signals import Shortlists, Signals
from scoring.methods.items.auto.splits import LISTS, Split, splits
from scoring.methods.items.auto.timeline import Timeline
from scoring.methods.items.blocks import in_blocks
from scoring.methods.items.feedback import Feedback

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
    def fit(cls, feedback: Feedback, timeline: Timeline | None, friends: sparse.csr_array, context: Context) -> Self:
        random = np.random.default_rng(context.seed)
        lessons, vectors = [], None
        for done, split in splits(feedback, timeline, random):
            context.progress(0.6 * done, "Practising on hidden ratings")
            # Each split starts afresh: vectors from another would have seen what this one hides.
            signals = Signals.fit(feedback, split.known, timeline, friends, None, context.threads, random)
            lessons.append(_practise(feedback, split, signals, context.threads, random))
            vectors = signals.user_vectors
            del signals, split
        context.progress(0.6, "Learning what makes a good list")
        regulars, newcomers = (_learn(group, random) for group in zip(*lessons, strict=True))
        lessons.clear()  # the next step needs the most memory
        context.progress(0.7, "Finding similar items")
        everything = np.ones(feedback.grades.nnz, bool)
        signals = Signals.fit(feedback, everything, timeline, friends, vectors, context.threads, random)
        return cls(signals, regulars, newcomers)

    def chances(self, users: np.ndarray, newcomers: bool) -> tuple[Shortlists, np.ndarray]:
        """The shortlists, and for each item the chance that it is the next one that the person takes from theirs."""
        found = self.signals.shortlists(users, newcomers)
        correction = (self.for_newcomers if newcomers else self.for_regulars)(found.features)
        return found, special.softmax(np.maximum(found.first_score + correction, -1e30), axis=1)


def _practise(
    feedback: Feedback, split: Split, signals: Signals, threads: int, random: np.random.Generator
) -> list[Lessons]:
    """One split's lessons, for regulars and for newcomers."""
    hidden = feedback.matrix(split.wanted & ~feedback.noes)
    wanted = hidden.sum(axis=1)
    pupils = np.sort(random.permutation(np.flatnonzero(wanted))[:LISTS])
    is_new = feedback.matrix(split.known).sum(axis=1)[pupils] == 0

    def lessons(users: np.ndarray, newcomers: bool) -> Lessons:
        found = signals.shortlists(users, newcomers)
        hits = entries(hidden, np.repeat(users, found.items.shape[1]), found.items.ravel()).reshape(found.items.shape)
        # As in NDCG, a hit is worth more to someone with few to find. The root steadies the learning.
        count = np.maximum(hits.sum(axis=1), 1)
        worth = hits * (np.sqrt(count / IDEAL_GAIN[np.minimum(wanted[users], 10) - 1]) / count)[:, None]
        useful = hits.any(axis=1)
        return found.features[useful].astype(np.float16), found.first_score[useful], worth[useful].astype(np.float32)

    groups = ((pupils[is_new == new], new) for new in (False, True))
    return [in_blocks(lessons, users, new, threads=threads, block=USERS_AT_ONCE) for users, new in groups]


def _learn(splits: tuple[Lessons, ...], random: np.random.Generator) -> Perceptron:
    features, first_score, worth = map(np.concatenate, zip(*splits, strict=True))

    def slope(lists: np.ndarray, corrections: np.ndarray) -> np.ndarray:
        """Of the cross-entropy between a list's softmax and its hits."""
        chances = special.softmax(first_score[lists] + corrections, axis=1)
        return chances * worth[lists].sum(axis=1, keepdims=True) - worth[lists]

    return Perceptron.fit(features, slope, min(EPOCHS * len(features) // BATCH, MOST_STEPS), RATE, DECAY, random)

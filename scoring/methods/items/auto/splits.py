"""Which ratings the ranking is shown, and which it is to find, while it practises."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scoring.methods.items.auto.timeline import LATELY, Timeline
from scoring.methods.items.feedback import Feedback

# It learns from so many lists. A small dataset is split several times to get them.
LISTS = 16_000
# What share of a person's ratings is hidden, and for what share of people. Some thus play newcomers.
HIDDEN_SHARES = {0.2: 0.85, 0.85: 0.04, 1.0: 0.11}
MOST_SPLITS, RATINGS_PER_SPLIT = 9, 2000
# Cuts in time lie this share of the ratings apart. Each costs a fit, so together they read a bounded number.
MOST_CUTS, BETWEEN_CUTS, RATINGS_READ = 6, 0.04, 6_000_000
NEWCOMER_SHARE = 0.1


class Split(NamedTuple):
    """Beside `feedback.grades.data`."""

    known: np.ndarray
    wanted: np.ndarray


def splits(feedback: Feedback, timeline: Timeline | None, random: np.random.Generator) -> Iterator[tuple[float, Split]]:
    """Each with the share of them that came before. With times, what is wanted is what people took next."""
    ratings = feedback.grades.nnz
    if timeline:
        count = min(-(-LISTS // timeline.returning), 1 + RATINGS_READ // ratings, MOST_CUTS)
    else:
        people = np.count_nonzero(np.diff(feedback.grades.indptr))
        count = min(-(-LISTS // people), 1 + ratings // RATINGS_PER_SPLIT, MOST_SPLITS)
    for done in range(count):
        end = 1 - BETWEEN_CUTS * (count - 1 - done)
        yield done / count, _in_time(feedback, timeline, end, random) if timeline else _at_random(feedback, random)


def _at_random(feedback: Feedback, random: np.random.Generator) -> Split:
    shares = random.choice(list(HIDDEN_SHARES), feedback.grades.shape[0], p=list(HIDDEN_SHARES.values()))
    is_hidden = random.random(feedback.grades.nnz, np.float32) < shares.astype(np.float32)[feedback.users]
    is_hidden[0] = False  # so that something is left to learn from
    return Split(~is_hidden, is_hidden)


def _in_time(feedback: Feedback, timeline: Timeline, end: float, random: np.random.Generator) -> Split:
    is_past = timeline.progress <= end - LATELY
    plays_newcomer = random.random(feedback.grades.shape[0]) < NEWCOMER_SHARE
    known = is_past & ~plays_newcomer[feedback.users]
    return Split(known if known.any() else is_past, ~is_past & (timeline.progress <= end))

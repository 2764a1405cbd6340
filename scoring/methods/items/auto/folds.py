"""The folds that the re-ranker is trained on: which ratings the first stage sees, and which are held out from it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scoring.methods.items.auto.timeline import LATEST_SHARE, Timeline
from scoring.methods.items.feedback import Feedback

TRAINING_LISTS = 16_000  # wanted in all. A small dataset is split several times to get them. Tuned

# Without times: the share of a person's ratings that is held out, and the share of people for whom that is so. Those
# who keep few or none teach it about newcomers. Tuned
HELD_OUT_SHARES = {0.2: 0.85, 0.85: 0.04, 1.0: 0.11}
# There is a fold for every so many ratings, up to a limit. Bound
RATINGS_PER_FOLD, MOST_RANDOM_FOLDS = 2000, 9

# With times: each fold ends this share of the ratings before the next. Tuned
FOLD_SPACING = 0.04
NEWCOMER_SHARE = 0.1  # of people, whose past is held out too. Tuned
# Each fold costs a fit, so together they read a limited number of ratings. Bound
RATINGS_READ, MOST_TIMED_FOLDS = 6_000_000, 6


class Fold(NamedTuple):
    """Beside `feedback.ratings.data`. A rating after the fold's end is neither."""

    known: np.ndarray
    held_out: np.ndarray


def folds(feedback: Feedback, timeline: Timeline | None, random: np.random.Generator) -> Iterator[tuple[float, Fold]]:
    """Each with the share of the folds that came before it. With times, what is held out is what people took next."""
    ratings = feedback.ratings.nnz
    if timeline:
        count = min(math.ceil(TRAINING_LISTS / timeline.returning), 1 + RATINGS_READ // ratings, MOST_TIMED_FOLDS)
        for number in range(count):
            end = 1 - FOLD_SPACING * (count - 1 - number)
            yield number / count, _by_time(feedback, timeline, end, random)
    else:
        people = np.count_nonzero(np.diff(feedback.ratings.indptr))
        count = min(math.ceil(TRAINING_LISTS / people), 1 + ratings // RATINGS_PER_FOLD, MOST_RANDOM_FOLDS)
        for number in range(count):
            yield number / count, _at_random(feedback, random)


def _at_random(feedback: Feedback, random: np.random.Generator) -> Fold:
    shares = random.choice(list(HELD_OUT_SHARES), feedback.ratings.shape[0], p=list(HELD_OUT_SHARES.values()))
    held_out = random.random(feedback.ratings.nnz, np.float32) < shares.astype(np.float32)[feedback.users]
    held_out[0] = False  # so that something is left to learn from
    return Fold(~held_out, held_out)


def _by_time(feedback: Feedback, timeline: Timeline, end: float, random: np.random.Generator) -> Fold:
    is_past = timeline.times <= end - LATEST_SHARE
    is_newcomer = random.random(feedback.ratings.shape[0]) < NEWCOMER_SHARE
    known = is_past & ~is_newcomer[feedback.users]
    return Fold(known if known.any() else is_past, ~is_past & (timeline.times <= end))

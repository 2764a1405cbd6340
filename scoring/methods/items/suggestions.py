"""Items worked out at the moment of asking, for people and ratings that came after the fit. It needs no numba."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from scoring.methods.items.feedback import Feedback

# These bound the time of one request, however popular the items are.
MOST_SOURCES = 20
MOST_PEOPLE = 200
# Added to the denominator of the cosine, so that one shared rater does not make two rare items twins.
SHRINKAGE = 5


class Suggestions(NamedTuple):
    """Items, best first."""

    item: np.ndarray
    score: np.ndarray
    source: np.ndarray  # the item or person who gave most of the score
    sources: np.ndarray  # how many gave any


def similar_items(feedback: Feedback, items: np.ndarray) -> Suggestions:
    """By the sum over `items` of: people who liked both / (sqrt(people with one * people with the other) + 5)."""
    items = items[:MOST_SOURCES]
    raters = feedback.raters[items].astype(np.float32)
    raters.eliminate_zeros()
    # Of a much-liked item's likers, an even sample stands for all.
    likers = np.diff(raters.indptr)
    step = np.repeat(-(-likers // MOST_PEOPLE), likers)
    raters.data = np.where((np.arange(raters.nnz) - np.repeat(raters.indptr[:-1], likers)) % step, 0, step)
    raters.eliminate_zeros()
    people = np.unique(raters.indices)
    both = (raters[:, people] @ feedback.praise[people]).tocoo()
    spread = np.sqrt(feedback.popularity[items[both.row]].astype(float) * feedback.popularity[both.col])
    both.data = both.data / (spread + SHRINKAGE) * ~np.isin(both.col, items)
    return _summed(feedback, both, items)


def liked_by(feedback: Feedback, people: np.ndarray) -> Suggestions:
    """By the number of these people who liked the item."""
    return _summed(feedback, feedback.praise[people[:MOST_PEOPLE]].tocoo(), people)


def _summed(feedback: Feedback, votes: sparse.coo_array, sources: np.ndarray) -> Suggestions:
    """Adds up a matrix of sources by items. Among equals, the more popular item comes first."""
    votes.eliminate_zeros()
    columns, values = votes.col, votes.data.astype(float)
    grouped = np.argsort(columns, kind="stable")
    starts = np.flatnonzero(np.diff(columns[grouped], prepend=-1))
    item, counts, values = columns[grouped[starts]], np.diff(starts, append=len(grouped)), values[grouped]
    score = np.add.reduceat(values, starts)
    largest = np.flatnonzero(values == np.repeat(np.maximum.reduceat(values, starts), counts))
    source = sources[votes.row[grouped[largest[np.searchsorted(largest, starts)]]]]
    order = np.lexsort((-feedback.popularity[item], -score))
    return Suggestions(item[order], score[order], source[order], counts[order])

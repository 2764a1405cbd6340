"""Items worked out at the moment of asking, for people and ratings that came after the fit. It needs no numba."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from scoring.methods.items.feedback import Feedback
from scoring.methods.lists import places, sort_key

MOST_SOURCES = 20  # these bound the time of one request, however popular the items are. Bound
MOST_PEOPLE = 200  # Bound
ENTRIES_FOR_AN_ITEM, ENTRIES_FOR_A_LIST = 100_000, 20_000  # Bound
# Added to the denominator of the cosine, so that one shared rater does not make two rare items twins. Convention
SHRINKAGE = 5


class Suggestions(NamedTuple):
    """Items, best first."""

    item: np.ndarray
    score: np.ndarray
    source: np.ndarray  # the item or person who gave most of the score
    sources: np.ndarray  # how many gave any


def similar_items(feedback: Feedback, items: np.ndarray) -> Suggestions:
    """By the sum over `items` of: people who liked both / (sqrt(people with one * people with the other) + 5)."""
    return _summed(feedback, *_similarities(feedback, items, ENTRIES_FOR_AN_ITEM))


def likely_after(feedback: Feedback, items: np.ndarray) -> Suggestions:
    """By that sum times the root of the item's popularity. The most similar items are rare, and seldom taken."""
    other, similarity, source = _similarities(feedback, items, ENTRIES_FOR_A_LIST)
    return _summed(feedback, other, similarity * np.sqrt(feedback.popularity[other]), source)


def _similarities(
    feedback: Feedback, items: np.ndarray, most_entries: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Other items in ascending order, each with its similarity to one of `items`, and that one."""
    items = items[:MOST_SOURCES]
    source, fans = _likes(feedback.raters, items)
    # Of a much-liked item's fans, an even sample stands for all.
    reach = np.bincount(source, feedback.ratings.indptr[fans + 1] - feedback.ratings.indptr[fans], len(items))
    step = (reach * len(items) // most_entries + 1).astype(int)
    sampled = places(source) % step[source] == 0
    fan, other = _likes(feedback.likes, fans[sampled])
    pairs, both = np.unique(other.astype(np.int64) * MOST_SOURCES + source[sampled][fan], return_counts=True)
    other, source = np.divmod(pairs, MOST_SOURCES)
    spread = np.sqrt(feedback.popularity[items[source]].astype(float) * feedback.popularity[other])
    # Of many rare items, some are met once by chance. Scaled up, those would pass for twins.
    similarity = np.minimum(1 + (both - 1) * step[source], spread) / (spread + SHRINKAGE)
    new = ~np.isin(other, items)
    return other[new], similarity[new], items[source[new]]


def liked_by(feedback: Feedback, people: np.ndarray) -> Suggestions:
    """By the number of these people who liked the item."""
    person, item = _likes(feedback.likes, people[:MOST_PEOPLE])
    order = np.argsort(item, kind="stable")
    return _summed(feedback, item[order], np.ones(len(item)), people[person[order]])


def _likes(matrix: sparse.csr_array, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`matrix[rows].nonzero()`, in a tenth of the time for a few short rows."""
    row = np.repeat(np.arange(len(rows)), matrix.indptr[rows + 1] - matrix.indptr[rows])
    entry = matrix.indptr[rows][row] + places(row)
    true = matrix.data[entry]
    return row[true], matrix.indices[entry[true]]


def _summed(feedback: Feedback, items: np.ndarray, votes: np.ndarray, voters: np.ndarray) -> Suggestions:
    """Adds up votes that are grouped by item. Among equals, the more popular item comes first."""
    starts = np.flatnonzero(np.diff(items, prepend=-1))
    item, counts, score = items[starts], np.diff(starts, append=len(items)), np.add.reduceat(votes, starts)
    largest = np.flatnonzero(votes == np.repeat(np.maximum.reduceat(votes, starts), counts))
    source = voters[largest[np.searchsorted(largest, starts)]]
    order = np.argsort(-sort_key(score, feedback.popularity_rank[item]))
    return Suggestions(item[order], score[order], source[order], counts[order])

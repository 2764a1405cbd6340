"""Each person's candidates by first score, with the signals that speak for each of them."""

from typing import NamedTuple

import numpy as np
from numba import njit

from scoring.methods.items.kernels.neighbours import (
    BROAD_TASTE,
    LINKED,
    MOST_NEIGHBOURS,
    SECOND_HOP,
    VOTES,
    People,
    Scratch,
    choose_neighbours,
)
from scoring.methods.models.blocks import Rows
from scoring.methods.models.kernels.selection import SURPLUS, key_of, partition, position_of, score_of

SIGNALS = (
    *VOTES,  # for each kind of vote, the share of its weight that comes from neighbours who have the candidate
    "first_score",
    "item_knn",  # that term of the first score
    "largest_similarity",  # to any one item of the history
    "similar_items",  # how many items of the history count it among their nearest
    "similarity_to_leaders",  # summed over the best candidates
    "friends_who_liked",
)
N_VOTES, N_SIGNALS = len(VOTES), len(SIGNALS)
FIRST_SCORE, ITEM_KNN, LARGEST_SIMILARITY, SIMILAR_ITEMS, TO_LEADERS, FRIENDS_WHO_LIKED = range(N_VOTES, N_SIGNALS)
DISLIKED, NEUTRAL, LIKED = range(1, 4)

# The terms of the first score, each a share from 0 to 1. The `broad_taste` vote has weight 1. Tuned
ITEM_KNN_WEIGHT, LINKED_WEIGHT, SECOND_HOP_WEIGHT = 15, 0.3, 0.2
SIMILARITY_SHRINKAGE = 0.1  # added to the total similarity, of which item kNN takes its shares. Tuned
# The two votes of the network count half at so many links, and so many times as much for a newcomer. Tuned
LINKS_FOR_HALF, NEWCOMER_GAIN = 5, 5
LEADERS = 15  # the best candidates, for `similarity_to_leaders`. Tuned
LONGEST_HISTORY = 500  # only so many of a neighbour's items get a vote: the most popular. Bound
STRETCH = 64  # items that are compared with the floor at once. Tuned
FRIENDS_NAMED = 2  # in a reason. Convention
TINY = np.float32(1e-9)


class Items(NamedTuple):
    """The head of the catalogue. It is numbered by falling popularity, which keeps the busiest items in the cache."""

    opinions: Rows  # people by the head
    similar: Rows  # all items by the head
    popularity: np.ndarray  # that term of the first score
    trend_factor: np.ndarray  # on the whole first score
    owner: np.ndarray
    hidden: np.ndarray


class Tally(NamedTuple):
    """Working arrays with an entry per item."""

    slot: np.ndarray  # its place among the candidates, or -1
    hits: np.ndarray  # see `_among_candidates`


@njit(nogil=True, cache=True)
def find_candidates(
    users: np.ndarray, histories: Rows, left_out: Rows, people: People, items: Items, length: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """`histories` and `left_out` have a row for each of `users`. The results are those of `Candidates`.

    User -1 is a stranger, whose stretch of any `Rows` runs backwards and so is empty.
    """
    n_users, n_people, n_items = len(users), len(people.activity_weight), len(items.popularity)
    listed = np.full((n_users, length), -1, np.int32)
    signals = np.zeros((n_users, N_SIGNALS, length), np.float32)
    totals = np.zeros((n_users, N_VOTES), np.float32)
    most_similar = np.full((n_users, length), -1, np.int32)
    friends = np.full((n_users, length, FRIENDS_NAMED), -1, np.int32)

    keys = np.empty(max(n_people, n_items), np.int64)
    sums, met = np.zeros((3, n_people), np.float32), np.empty((2, n_people + 1), np.uint32)
    scratch = Scratch(sums[0], sums[1], sums[2], met[0], met[1], keys)
    neighbours, weights = np.empty(MOST_NEIGHBOURS, np.uint32), np.zeros((MOST_NEIGHBOURS, N_VOTES), np.float32)
    tally = Tally(np.full(n_items, -1, np.int32), np.empty(n_items + 1, np.uint32))
    scores = np.zeros(n_items, np.float32)

    for row, user in enumerate(users):
        history = histories.columns[histories.starts[row] : histories.starts[row + 1]]
        recency = histories.values[histories.starts[row] : histories.starts[row + 1]]
        own = left_out.columns[left_out.starts[row] : left_out.starts[row + 1]]
        voters = neighbours[: choose_neighbours(user, history, recency, people, scratch, neighbours, weights)]
        shares = _as_shares(weights[: len(voters)], totals[row])

        links = len(people.links.columns[people.links.starts[user] : people.links.starts[user + 1]])
        # Someone whose items are all in the tail has as little else to go by as a newcomer.
        social = links / (links + LINKS_FOR_HALF) * (1 if len(own) else NEWCOMER_GAIN)
        scores.fill(0)
        per_similarity = _add_item_knn(history, recency, items.similar, scores)
        _add_votes(voters, shares, social, items.opinions, scores)
        for item in own:
            scores[item] = -np.inf
        chosen = _best_items(user, scores, items, keys, length)
        partition(chosen, LEADERS)

        # The other signals are counted only now, and only for the candidates.
        for slot, key in enumerate(chosen):
            listed[row, slot], signals[row, FIRST_SCORE, slot] = position_of(key), score_of(key)
            tally.slot[position_of(key)] = slot
        _count_votes(voters, shares, items.opinions, tally, signals[row])
        _compare_with_history(history, recency, per_similarity, items.similar, tally, signals[row], most_similar[row])
        _compare_with_leaders(listed[row, : min(LEADERS, len(chosen))], items.similar, tally, signals[row])
        circle = people.circle.columns[people.circle.starts[user] : people.circle.starts[user + 1]]
        _count_likes(circle, items.opinions, tally, signals[row], friends[row])
        for key in chosen:
            tally.slot[position_of(key)] = -1
        shares.fill(0)
    return listed, signals, totals, most_similar, friends


@njit(nogil=True, cache=True)
def _as_shares(weights: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Fills `totals`, and divides each kind of vote by its own."""
    for at in range(len(weights)):
        for vote in range(N_VOTES):
            totals[vote] += weights[at, vote]
    for at in range(len(weights)):
        for vote in range(N_VOTES):
            weights[at, vote] /= totals[vote] + TINY
    return weights


@njit(nogil=True, cache=True)
def _add_item_knn(history: np.ndarray, recency: np.ndarray, similar: Rows, scores: np.ndarray) -> np.float32:
    """Returns what a similarity of 1 adds."""
    total = np.float32(SIMILARITY_SHRINKAGE)
    for at, source in enumerate(history):
        total += recency[at] * _sum(similar.values[similar.starts[source] : similar.starts[source + 1]])
    per_similarity = np.float32(ITEM_KNN_WEIGHT / total)
    for at, source in enumerate(history):
        weight = per_similarity * recency[at]
        for entry in range(similar.starts[source], similar.starts[source + 1]):
            scores[similar.columns[entry]] += weight * similar.values[entry]
    return per_similarity


@njit(nogil=True, cache=True, fastmath=True)
def _sum(values: np.ndarray) -> np.float32:
    total = np.float32(0)
    for at in range(len(values)):
        total += values[at]
    return total


@njit(nogil=True, cache=True)
def _add_votes(voters: np.ndarray, shares: np.ndarray, social: float, opinions: Rows, scores: np.ndarray) -> None:
    """Each neighbour votes for the items that they have and do not dislike."""
    for at, voter in enumerate(voters):
        network = LINKED_WEIGHT * shares[at, LINKED] + SECOND_HOP_WEIGHT * shares[at, SECOND_HOP]
        weight = np.float32(shares[at, BROAD_TASTE] + social * network)
        for entry in range(opinions.starts[voter], _end(opinions, voter, LONGEST_HISTORY)):
            scores[opinions.columns[entry]] += weight * np.float32(opinions.values[entry] != DISLIKED)


@njit(nogil=True, cache=True)
def _best_items(user: int, scores: np.ndarray, items: Items, keys: np.ndarray, top: int) -> np.ndarray:
    """The sort keys of the best that the person may be shown. The popular come first, so few others pass the floor."""
    popularity, trend_factor, hidden, owner = items.popularity, items.trend_factor, items.hidden, items.owner
    for item in range(len(scores)):
        scores[item] = (scores[item] + popularity[item]) * trend_factor[item]
    count, floor = 0, np.float32(-1)
    for start in range(0, len(scores), STRETCH):
        if _count_above(scores[start : start + STRETCH], floor):
            for item in range(np.uint32(start), np.uint32(min(start + STRETCH, len(scores)))):
                if scores[item] > floor and not hidden[item] and (owner[item] != user or user < 0):
                    keys[count] = key_of(scores[item], item)
                    count += 1
            if count >= SURPLUS * top:
                count, floor = top, score_of(partition(keys[:count], top).min())
    return partition(keys[:count], top)


@njit(nogil=True, cache=True)
def _count_above(values: np.ndarray, floor: np.float32) -> np.int32:
    count = np.int32(0)
    for at in range(len(values)):
        count = np.int32(count + (values[at] > floor))
    return count


@njit(nogil=True, cache=True)
def _end(matrix: Rows, row: int, most: int) -> np.uint32:
    """Of the row's first entries."""
    return np.uint32(min(np.int64(matrix.starts[row + 1]), np.int64(matrix.starts[row]) + most))


@njit(nogil=True, cache=True)
def _among_candidates(matrix: Rows, row: int, slots: np.ndarray, hits: np.ndarray, most: int = 2**31) -> int:
    """Lists in `hits` the row's entries whose item is a candidate, with no branch, and returns how many those are."""
    count = 0
    for entry in range(matrix.starts[row], _end(matrix, row, most)):
        hits[np.uint32(count)] = entry
        count += slots[matrix.columns[entry]] >= 0
    return count


@njit(nogil=True, cache=True)
def _count_votes(voters: np.ndarray, shares: np.ndarray, opinions: Rows, tally: Tally, signals: np.ndarray) -> None:
    slots, hits = tally.slot, tally.hits
    for at, voter in enumerate(voters):
        for hit in range(_among_candidates(opinions, voter, slots, hits, LONGEST_HISTORY)):
            if opinions.values[hits[hit]] != DISLIKED:
                slot = np.uint32(slots[opinions.columns[hits[hit]]])
                for vote in range(N_VOTES):
                    signals[vote, slot] += shares[at, vote]


@njit(nogil=True, cache=True)
def _compare_with_history(
    history: np.ndarray,
    recency: np.ndarray,
    per_similarity: float,
    similar: Rows,
    tally: Tally,
    signals: np.ndarray,
    most_similar: np.ndarray,
) -> None:
    slots, hits = tally.slot, tally.hits
    for at, source in enumerate(history):
        for hit in range(_among_candidates(similar, source, slots, hits)):
            entry = hits[hit]
            slot = np.uint32(slots[similar.columns[entry]])
            signals[SIMILAR_ITEMS, slot] += recency[at]
            similarity, largest = recency[at] * similar.values[entry], signals[LARGEST_SIMILARITY, slot]
            signals[ITEM_KNN, slot] += per_similarity * similarity
            signals[LARGEST_SIMILARITY, slot] = max(largest, similarity)
            most_similar[slot] = np.int32(source) if similarity > largest else most_similar[slot]


@njit(nogil=True, cache=True)
def _compare_with_leaders(leaders: np.ndarray, similar: Rows, tally: Tally, signals: np.ndarray) -> None:
    slots, hits = tally.slot, tally.hits
    for source in leaders:
        for hit in range(_among_candidates(similar, source, slots, hits)):
            signals[TO_LEADERS, np.uint32(slots[similar.columns[hits[hit]]])] += similar.values[hits[hit]]


@njit(nogil=True, cache=True)
def _count_likes(friends: np.ndarray, opinions: Rows, tally: Tally, signals: np.ndarray, named: np.ndarray) -> None:
    slots, hits = tally.slot, tally.hits
    for friend in friends:
        for hit in range(_among_candidates(opinions, friend, slots, hits)):
            if opinions.values[hits[hit]] == LIKED:
                slot = np.uint32(slots[opinions.columns[hits[hit]]])
                so_far = int(signals[FRIENDS_WHO_LIKED, slot])
                if so_far < FRIENDS_NAMED:
                    named[slot, so_far] = friend
                signals[FRIENDS_WHO_LIKED, slot] += 1

"""Chooses a person's neighbours, whose items become candidates, and gives each a weight in several kinds of vote."""

from typing import NamedTuple

import numpy as np
from numba import njit

from scoring.methods.items.network import HUB
from scoring.methods.models.blocks import Rows
from scoring.methods.models.kernels.selection import best, key_of, position_of

# A neighbour's weight in each kind of vote. Here
#   overlap    = sum over shared items of recency weight * IDF
#   cosine     = overlap * a, where a is the neighbour's activity weight. The person's own is left out
#   common     = sum over shared friends of their degree norm, and d is the neighbour's own
VOTES = (
    # From the people with the highest cosine: user kNN, at several sharpnesses.
    "alike",  # 1
    "taste",  # cosine * a
    "close_taste",  # cosine^3 * a
    "broad_taste",  # cosine^2
    # From the people linked to the person.
    "followed",  # weight of the person's own link * a
    "linked",  # weight both ways * a * (common + 0.3) * d
    "linked_taste",  # weight both ways * a * cosine
    # From the people with the most friends in common.
    "second_hop",  # (common * d)^2 * a
)
ALIKE, TASTE, CLOSE_TASTE, BROAD_TASTE, FOLLOWED, LINKED, LINKED_TASTE, SECOND_HOP = range(len(VOTES))

MOST_ALIKE, MOST_LINKED, MOST_SECOND_HOP = 120, 300, 60  # neighbours of each of those three groups. Tuned
MOST_NEIGHBOURS = MOST_ALIKE + MOST_LINKED + MOST_SECOND_HOP
LONE_LINK = 0.3  # what a link counts for with no friend in common. Tuned
# So many raters of a person's items are read, from the rarest item on. The most popular ones say least. Bound
MOST_RATERS = 60_000


class People(NamedTuple):
    raters: Rows  # items by people
    links: Rows  # in either direction
    friends: Rows  # outgoing
    circle: Rows
    idf: np.ndarray  # per item
    activity_weight: np.ndarray  # per person
    degree_weight: np.ndarray


class Scratch(NamedTuple):
    """Working arrays with an entry per person. The first three are all 0 between calls."""

    overlap: np.ndarray
    common: np.ndarray
    followed: np.ndarray
    sharers: np.ndarray  # those whose `overlap` is not 0
    nearby: np.ndarray  # those whose `common` is not 0
    keys: np.ndarray


@njit(nogil=True, cache=True)
def choose_neighbours(
    user: int,
    history: np.ndarray,
    recency_weights: np.ndarray,
    people: People,
    scratch: Scratch,
    chosen: np.ndarray,
    weights: np.ndarray,
) -> int:
    """Fills `chosen` and `weights`, and returns how many it chose. Someone may be chosen on several grounds.

    `history` holds the user's items, the most popular first.
    """
    raters, links, friends, _, idf, activity_weight, degree_weight = people
    overlap, common, followed, sharers, nearby, keys = scratch

    n_sharers, budget = 0, MOST_RATERS
    for at in range(len(history) - 1, -1, -1):
        item = history[at]
        others = raters.columns[raters.starts[item] : raters.starts[item + 1]]
        budget -= len(others)
        if budget >= 0:
            n_sharers = _add(others, recency_weights[at] * idf[item], overlap, sharers, n_sharers)
    n_nearby = 0
    linked = links.columns[links.starts[user] : links.starts[user + 1]]
    for friend in linked:
        others = links.columns[links.starts[friend] : links.starts[friend + 1]]
        if len(others) <= HUB:
            n_nearby = _add(others, degree_weight[friend], common, nearby, n_nearby)
    for edge in range(friends.starts[user], friends.starts[user + 1]):
        followed[friends.columns[edge]] = friends.values[edge]

    count = 0
    for key in _strongest(user, sharers[:n_sharers], overlap, activity_weight, keys, MOST_ALIKE):
        other = chosen[count] = position_of(key)
        cosine = overlap[other] * activity_weight[other]
        weights[count, ALIKE] = 1
        weights[count, TASTE] = cosine * activity_weight[other]
        weights[count, CLOSE_TASTE] = cosine**3 * activity_weight[other]
        weights[count, BROAD_TASTE] = cosine**2
        count += 1
    for key in _strongest(user, nearby[:n_nearby], common, degree_weight, keys, MOST_SECOND_HOP):
        other = chosen[count] = position_of(key)
        weights[count, SECOND_HOP] = (common[other] * degree_weight[other]) ** 2 * activity_weight[other]
        count += 1
    strengths = links.values[links.starts[user] : links.starts[user + 1]]
    for at, other in enumerate(linked):
        keys[at] = key_of(strengths[at] * (common[other] + LONE_LINK) * degree_weight[other], at)
    for key in best(keys[: len(linked)], MOST_LINKED):
        other = chosen[count] = linked[position_of(key)]
        weight = strengths[position_of(key)] * activity_weight[other]
        weights[count, FOLLOWED] = followed[other] * activity_weight[other]
        weights[count, LINKED] = weight * (common[other] + LONE_LINK) * degree_weight[other]
        weights[count, LINKED_TASTE] = weight * overlap[other] * activity_weight[other]
        count += 1

    for other in sharers[:n_sharers]:
        overlap[other] = 0
    for other in nearby[:n_nearby]:
        common[other] = 0
    for other in linked:
        followed[other] = 0
    return count


@njit(nogil=True, cache=True)
def _add(others: np.ndarray, amount: float, sums: np.ndarray, met: np.ndarray, count: int) -> int:
    """Adds a positive amount for each of `others`, lists those met for the first time, and returns the new count."""
    for other in others:
        # Always written, and kept only if new: a branch here would often be mispredicted.
        met[np.uint32(count)] = other
        count += sums[other] == 0
        sums[other] += amount
    return count


@njit(nogil=True, cache=True)
def _strongest(
    user: int, others: np.ndarray, sums: np.ndarray, norms: np.ndarray, keys: np.ndarray, top: int
) -> np.ndarray:
    """The sort keys of the `top` others by `sums * norms`, leaving out the user."""
    count = 0
    for other in others:
        keys[np.uint32(count)] = key_of(sums[other] * norms[other], other)
        count += other != user
    return best(keys[:count], top)

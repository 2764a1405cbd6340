"""Chooses whose items a person might like, and how much each of them counts in each of eight channels."""

from typing import NamedTuple

import numpy as np
from numba import njit

from scoring.methods.items.blocks import Rows
from scoring.methods.items.kernels.selection import best, key_of, position_of
from scoring.methods.items.network import HUB

# The first four are for people of similar taste, and the rest for people in the network.
ALIKE, TASTE, CLOSE_TASTE, BROAD_TASTE, FOLLOWED, LINKED, LINKED_TASTE, SECOND_HOP = range(8)
MOST_ALIKE, MOST_LINKED, MOST_SECOND_HOP = 120, 300, 60
MOST_ADVISERS = MOST_ALIKE + MOST_LINKED + MOST_SECOND_HOP
# This and `HUB` bound one person's work. What they leave out says least: the most popular items, and hubs.
MOST_RATERS = 60_000


class People(NamedTuple):
    raters: Rows  # items by people
    links: Rows  # in either direction
    friends: Rows  # outgoing
    rarity: np.ndarray  # per item
    brevity: np.ndarray  # per person: it falls with the number of their items
    reserve: np.ndarray  # per person: it falls with the number of their links


class Scratch(NamedTuple):
    sums: np.ndarray  # per person: shared items, shared links and the outgoing link; all 0 between calls
    met: np.ndarray
    keys: np.ndarray


@njit(nogil=True, cache=True)
def choose_advisers(
    user: int,
    items: np.ndarray,
    says: np.ndarray,
    people: People,
    scratch: Scratch,
    chosen: np.ndarray,
    weights: np.ndarray,
) -> int:
    """Fills `chosen` and `weights`, and returns how many it chose. Someone may be chosen on several grounds.

    `items` are the user's, the most popular first, and `says` how much each counts.
    """
    raters, links, friends, rarity, brevity, reserve = people
    overlap, common, followed = scratch.sums[0], scratch.sums[1], scratch.sums[2]
    sharers, nearby, keys = scratch.met[0], scratch.met[1], scratch.keys
    n_sharers = n_nearby = count = 0
    budget = MOST_RATERS
    for at in range(len(items) - 1, -1, -1):
        others = raters.columns[raters.starts[items[at]] : raters.starts[items[at] + 1]]
        budget -= len(others)
        if budget >= 0:
            n_sharers = _add(others, says[at] * rarity[items[at]], overlap, sharers, n_sharers)
    linked = links.columns[links.starts[user] : links.starts[user + 1]]
    for other in linked:
        others = links.columns[links.starts[other] : links.starts[other + 1]]
        if len(others) <= HUB:
            n_nearby = _add(others, reserve[other], common, nearby, n_nearby)
    for edge in range(friends.starts[user], friends.starts[user + 1]):
        followed[friends.columns[edge]] = friends.values[edge]

    for key in _strongest(user, sharers[:n_sharers], overlap, brevity, keys, MOST_ALIKE):
        other = chosen[count] = position_of(key)
        cosine = overlap[other] * brevity[other]
        weights[count, ALIKE], weights[count, BROAD_TASTE] = 1, cosine**2
        weights[count, TASTE], weights[count, CLOSE_TASTE] = cosine * brevity[other], cosine**3 * brevity[other]
        count += 1
    for key in _strongest(user, nearby[:n_nearby], common, reserve, keys, MOST_SECOND_HOP):
        other = chosen[count] = position_of(key)
        weights[count, SECOND_HOP] = (common[other] * reserve[other]) ** 2 * brevity[other]
        count += 1
    strengths = links.values[links.starts[user] : links.starts[user + 1]]
    for at in range(len(linked)):
        keys[at] = key_of(strengths[at] * (common[linked[at]] + 0.3) * reserve[linked[at]], at)
    for key in best(keys[: len(linked)], MOST_LINKED):
        other = chosen[count] = linked[position_of(key)]
        weight = strengths[position_of(key)] * brevity[other]
        weights[count, FOLLOWED] = followed[other] * brevity[other]
        weights[count, LINKED] = weight * (common[other] + 0.3) * reserve[other]
        weights[count, LINKED_TASTE] = weight * overlap[other] * brevity[other]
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
        met[np.uint32(count)] = other
        count += sums[other] == 0
        sums[other] += amount
    return count


@njit(nogil=True, cache=True)
def _strongest(
    user: int, others: np.ndarray, sums: np.ndarray, factors: np.ndarray, keys: np.ndarray, top: int
) -> np.ndarray:
    count = 0
    for other in others:
        keys[np.uint32(count)] = key_of(sums[other] * factors[other], other)
        count += other != user
    return best(keys[:count], top)

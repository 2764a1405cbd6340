"""Counts what a person's neighbours thought of each item."""

import numpy as np
from numba import njit

from scoring.methods.models.blocks import Rows
from scoring.methods.models.kernels.selection import best_first, key_of, position_of

# The columns of a tally: the weight and number of those who liked the item, then of those who rated it, then the
# weighted sum of their residuals, then the number who did both.
COLUMNS = 6
SUPPORT, LIKERS, WEIGHT, RATERS, RESIDUAL, RATED_LIKES = range(COLUMNS)
NAMED = 2  # in a reason. Convention


@njit(nogil=True, cache=True)
def tally(
    users: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
    residuals: Rows,
    liked: np.ndarray,
    owner: np.ndarray,
    hidden: np.ndarray,
    top: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each user's `top` new items by support: user, item, tally, and the first neighbours who liked it."""
    n_items, room = len(owner), len(users) * top
    found = np.empty((room, 2), np.int32)
    found_tallies, found_likers = np.empty((room, COLUMNS)), np.empty((room, NAMED), np.int32)
    # Tallies are packed in the order of meeting, which keeps them in the cache.
    slot_of, items, keys = np.full(n_items, -1, np.int32), np.empty(n_items, np.int32), np.empty(n_items, np.int64)
    tallies, likers = np.empty((n_items, COLUMNS)), np.empty((n_items, NAMED), np.int32)
    size = 0
    for user in users:
        met = 0
        for place, other in enumerate(neighbours[user]):
            if other < 0:
                break
            weight = weights[user, place]
            for entry in range(residuals.starts[other], residuals.starts[other + 1]):
                item = residuals.columns[entry]
                slot = slot_of[item]
                if slot < 0:
                    slot = slot_of[item] = met
                    items[slot], tallies[slot], likers[slot] = item, 0, -1
                    met += 1
                if liked[entry]:
                    if tallies[slot, LIKERS] < NAMED:
                        likers[slot, int(tallies[slot, LIKERS])] = other
                    tallies[slot, SUPPORT] += weight
                    tallies[slot, LIKERS] += 1
                if not np.isnan(residuals.values[entry]):
                    tallies[slot, WEIGHT] += weight
                    tallies[slot, RATERS] += 1
                    tallies[slot, RATED_LIKES] += liked[entry]
                    tallies[slot, RESIDUAL] += weight * residuals.values[entry]
        for item in residuals.columns[residuals.starts[user] : residuals.starts[user + 1]]:
            slot_of[item] = -1
        count = 0
        for slot, item in enumerate(items[:met]):
            if tallies[slot, SUPPORT] > 0 and slot_of[item] >= 0 and not hidden[item] and owner[item] != user:
                keys[count] = key_of(tallies[slot, SUPPORT], item)
                count += 1
        for key in best_first(keys[:count], top):
            slot = slot_of[position_of(key)]
            found[size, 0], found[size, 1] = user, items[slot]
            for column in range(COLUMNS):
                found_tallies[size, column] = tallies[slot, column]
            for column in range(NAMED):
                found_likers[size, column] = likers[slot, column]
            size += 1
        for item in items[:met]:
            slot_of[item] = -1
    return found[:size, 0], found[:size, 1], found_tallies[:size], found_likers[:size]

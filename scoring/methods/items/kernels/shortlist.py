"""Each person's shortlist of items, with what speaks for each of them."""

from typing import NamedTuple

import numpy as np
from numba import njit

from scoring.methods.items.blocks import Rows
from scoring.methods.items.kernels import advisers
from scoring.methods.items.kernels.advisers import MOST_ADVISERS, People, Scratch, choose_advisers
from scoring.methods.items.kernels.selection import best, best_first, key_of, position_of
from scoring.methods.items.kernels.vectors import WIDTH, add_row

# After the advisers' channels come the first score; the sum, the largest and the number of the similarities to the
# person's items; the similarity to the best of the shortlist; and the number of friends who liked the item.
FIRST, SIMILAR, MOST_SIMILAR, SIMILAR_COUNT, ECHO, FRIENDS = range(WIDTH, WIDTH + 6)
SIGNALS = WIDTH + 6
ECHOED = 15
# Of an adviser's items, only so many count: the most popular.
LONGEST_ROW = 500
NAMED = 2
DISLIKED, NEUTRAL, LIKED = range(1, 4)


class Items(NamedTuple):
    """Items are numbered by falling popularity, which keeps the busiest of them in the cache."""

    has: Rows  # people by the items that can be listed: one of the three opinions above
    similar: Rows
    prior: np.ndarray  # per item that can be listed: its part of the first score
    timeliness: np.ndarray  # a factor on that score
    owner: np.ndarray
    hidden: np.ndarray


@njit(nogil=True, cache=True)
def shortlists(
    users: np.ndarray, profiles: Rows, people: People, items: Items, length: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """`profiles` has a row of weighted items for each of `users`.

    Returns the items (users, length), padded with -1; their signals (users, SIGNALS, length); the advisers' total
    weight per channel; and per item the profile's most similar item and the first friends who liked it.
    """
    n_people, n_items = len(people.brevity), len(items.prior)
    listed, signals = np.full((len(users), length), -1, np.int32), np.zeros((len(users), SIGNALS, length), np.float32)
    totals = np.zeros((len(users), WIDTH), np.float32)
    resembles, friends = np.full((len(users), length), -1, np.int32), np.full((len(users), length, NAMED), -1, np.int32)
    keys = np.empty(max(n_people, n_items), np.int64)
    scratch = Scratch(np.zeros((3, n_people), np.float32), np.empty((2, n_people + 1), np.uint32), keys)
    chosen, weights = np.empty(MOST_ADVISERS, np.uint32), np.zeros((MOST_ADVISERS, WIDTH), np.float32)
    votes, similar = np.zeros((n_items, WIDTH), np.float32), np.zeros(n_items, np.float32)
    met, is_met, slots = np.empty(n_items + 1, np.uint32), np.zeros(n_items, np.bool_), np.full(n_items, -1, np.int32)
    has, table = items.has, items.similar
    for row, user in enumerate(users):
        profile = profiles.columns[profiles.starts[row] : profiles.starts[row + 1]]
        says = profiles.values[profiles.starts[row] : profiles.starts[row + 1]]
        weights.fill(0)
        count, resemblance = 0, np.float32(0.1)
        for at in range(choose_advisers(user, profile, says, people, scratch, chosen, weights)):
            add_row(totals, row, weights, at)
            start = np.int64(has.starts[chosen[at]])
            for entry in range(start, min(np.int64(has.starts[chosen[at] + 1]), start + LONGEST_ROW)):
                if has.values[np.uint32(entry)] != DISLIKED:
                    item = has.columns[np.uint32(entry)]
                    count = _meet(item, met, is_met, count)
                    add_row(votes, item, weights, at)
        for at, source in enumerate(profile):
            for entry in range(table.starts[source], table.starts[source + 1]):
                count = _meet(table.columns[entry], met, is_met, count)
                similar[table.columns[entry]] += says[at] * table.values[entry]
                resemblance += says[at] * table.values[entry]
        own = has.columns[has.starts[user] : has.starts[user + 1]]
        for item in range(min(length + len(own), n_items)):
            count = _meet(np.uint32(item), met, is_met, count)
        for item in own:
            is_met[item] = False

        # The network counts for more with many links, and when the person has no items to go by.
        links = people.links.starts[user + 1] - people.links.starts[user]
        social = links / (links + 5) * (1 if len(own) else 5)
        taste = np.float32(1 / (totals[row, advisers.BROAD_TASTE] + 1e-9))
        linked = np.float32(0.3 * social / (totals[row, advisers.LINKED] + 1e-9))
        second = np.float32(0.2 * social / (totals[row, advisers.SECOND_HOP] + 1e-9))
        alike = np.float32(15 / resemblance)
        size = 0
        for item in met[:count]:
            network = linked * votes[item, advisers.LINKED] + second * votes[item, advisers.SECOND_HOP]
            score = taste * votes[item, advisers.BROAD_TASTE] + network + alike * similar[item] + items.prior[item]
            keys[np.uint32(size)] = key_of(score * items.timeliness[item], item)
            size += is_met[item] & (not items.hidden[item]) & (items.owner[item] != user)
        shortlist = best(keys[:size], length)
        best_first(shortlist, ECHOED)
        for slot, key in enumerate(shortlist):
            item = listed[row, slot] = position_of(key)
            slots[item] = slot
            for channel in range(WIDTH):
                signals[row, channel, slot] = votes[item, channel] / (totals[row, channel] + np.float32(1e-9))
            signals[row, FIRST, slot] = np.int32(key >> 32).view(np.float32)
            signals[row, SIMILAR, slot] = alike * similar[item]

        _resemblances(profile, says, table, slots, signals[row], resembles[row])
        _echo(listed[row, : min(ECHOED, len(shortlist))], table, slots, signals[row])
        _praise(
            people.friends.columns[people.friends.starts[user] : people.friends.starts[user + 1]],
            has,
            slots,
            signals[row],
            friends[row],
        )
        for item in met[:count]:
            is_met[item], similar[item], slots[item] = False, 0, -1
            for channel in range(WIDTH):
                votes[item, channel] = 0
    return listed, signals, totals, resembles, friends


@njit(nogil=True, cache=True, inline="always")
def _meet(item: int, met: np.ndarray, is_met: np.ndarray, count: int) -> int:
    met[np.uint32(count)] = item
    count += not is_met[item]
    is_met[item] = True
    return count


@njit(nogil=True, cache=True)
def _resemblances(
    profile: np.ndarray, says: np.ndarray, table: Rows, slots: np.ndarray, signals: np.ndarray, resembles: np.ndarray
) -> None:
    for at, source in enumerate(profile):
        for entry in range(table.starts[source], table.starts[source + 1]):
            slot = slots[table.columns[entry]]
            if slot >= 0:
                signals[SIMILAR_COUNT, slot] += says[at]
                if says[at] * table.values[entry] > signals[MOST_SIMILAR, slot]:
                    signals[MOST_SIMILAR, slot], resembles[slot] = says[at] * table.values[entry], source


@njit(nogil=True, cache=True)
def _echo(leaders: np.ndarray, table: Rows, slots: np.ndarray, signals: np.ndarray) -> None:
    for source in leaders:
        for entry in range(table.starts[source], table.starts[source + 1]):
            slot = slots[table.columns[entry]]
            if slot >= 0:
                signals[ECHO, slot] += table.values[entry]


@njit(nogil=True, cache=True)
def _praise(friends: np.ndarray, has: Rows, slots: np.ndarray, signals: np.ndarray, named: np.ndarray) -> None:
    for friend in friends:
        for entry in range(has.starts[friend], has.starts[friend + 1]):
            slot = slots[has.columns[entry]]
            if slot >= 0 and has.values[entry] == LIKED:
                if signals[FRIENDS, slot] < NAMED:
                    named[slot, int(signals[FRIENDS, slot])] = friend
                signals[FRIENDS, slot] += 1

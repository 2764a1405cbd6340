"""The inner loops, compiled. Only `fit` and `rank` import this module."""

import numpy as np
from numba import njit

Rows = tuple[np.ndarray, np.ndarray]  # the `indptr` and `indices` of a CSR array
Demands = tuple[np.ndarray, np.ndarray, np.ndarray]


@njit(nogil=True, cache=True)
def walk(
    users: np.ndarray,
    people: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    circle: np.ndarray,
    active: np.ndarray,
    ruled_out: Rows,
    named: Rows,
    held: Rows,
    demands: Demands,
    ranges: np.ndarray,
    count: int,
) -> np.ndarray:
    """Per user, the places of the first `count` eligible of `people[start:end]`, padded with -1. See `Eligibility`."""
    value_bits, must_meet, must_avoid = demands
    places = np.full((len(users), count), -1, np.int32)
    is_out = np.zeros(len(circle), np.bool_)
    user_names, user_holds = np.zeros(len(value_bits), np.bool_), np.zeros(len(value_bits), np.bool_)
    for row, user in enumerate(users):
        if circle[user] < 0:
            continue
        _toggle(is_out, ruled_out, user)
        _toggle(user_names, named, user)
        _toggle(user_holds, held, user)
        found = 0
        for place in range(starts[row], ends[row]):
            other = people[place]
            if found == count:
                break
            if other == user or is_out[other] or not active[other] or circle[other] != circle[user]:
                continue
            met = _bits_met(user_names, held, other, value_bits)
            if must_meet[user] & ~met or must_avoid[user] & met or not _is_within(ranges, user, other):
                continue
            met = _bits_met(user_holds, named, other, value_bits)
            if must_meet[other] & ~met or must_avoid[other] & met or not _is_within(ranges, other, user):
                continue
            places[row, found] = place
            found += 1
        _toggle(is_out, ruled_out, user)
        _toggle(user_names, named, user)
        _toggle(user_holds, held, user)
    return places


@njit(inline="always")
def _toggle(marks: np.ndarray, rows: Rows, row: int) -> None:
    for entry in range(rows[0][row], rows[0][row + 1]):
        marks[rows[1][entry]] ^= True


@njit(inline="always")
def _bits_met(marks: np.ndarray, rows: Rows, row: int, value_bits: np.ndarray) -> int:
    met = 0
    for entry in range(rows[0][row], rows[0][row + 1]):
        met |= marks[rows[1][entry]] * value_bits[rows[1][entry]]
    return met


@njit(inline="always")
def _is_within(ranges: np.ndarray, wisher: int, other: int) -> bool:
    within = True
    for condition in range(ranges.shape[1]):
        low, high = ranges[wisher, condition, 0], ranges[wisher, condition, 1]
        within &= (low == -np.inf and high == np.inf) or low <= ranges[other, condition, 2] <= high
    return within


@njit(nogil=True, cache=True)
def grow_rules(
    conditions: np.ndarray, best: np.ndarray, holders: np.ndarray, contacts: np.ndarray, min_support: int
) -> np.ndarray:
    """For each person and condition, how many contacts of each kind satisfy the rule so far; zeros if it is skipped.

    `conditions` has a row of sender values per person, padded with -1, and `best` each one's recipient value.
    `holders` is values by people. A contact is (sender, recipient, kind), kinds 0 and 1 being those that choose rules.
    The contacts that satisfy a rule are moved to the front, so that a longer rule need only look there. Rows should be
    sorted: each takes over the work on the conditions that it shares with the row before.
    """
    n_people, depth = conditions.shape
    counts = np.zeros((n_people, depth, 4), np.int32)
    sizes = np.full(depth + 1, len(contacts))
    for person in range(n_people):
        is_shared = person > 0
        for level in range(depth):
            value = conditions[person, level]
            if value < 0:
                break
            is_shared = is_shared and value == conditions[person - 1, level]
            tally = counts[person, level]
            if is_shared:
                for kind in range(4):
                    tally[kind] = counts[person - 1, level, kind]
                continue
            senders, recipients, kept = holders[value], holders[best[value]], 0
            for row in range(sizes[level]):
                if senders[contacts[row, 0]] & recipients[contacts[row, 1]]:
                    tally[contacts[row, 2]] += 1
                    for column in range(3):
                        contacts[row, column], contacts[kept, column] = contacts[kept, column], contacts[row, column]
                    kept += 1
            if tally[0] + tally[1] < min_support:
                tally[:] = 0
                kept = sizes[level]
            sizes[level + 1] = kept
    return counts

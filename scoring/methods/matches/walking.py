"""Walks down a queue of people and keeps the eligible. Compiled, so only `fit` and `rank` import it."""

import numpy as np
from numba import njit

from scoring.methods.matches.conditions import is_within, meets_demands

Rows = tuple[np.ndarray, np.ndarray]  # the `indptr` and `indices` of a CSR array
Demands = tuple[np.ndarray, np.ndarray, np.ndarray]

_meets_demands = njit(inline="always")(meets_demands)
_is_within = njit(inline="always")(is_within)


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
    """Per user, the first `count` eligible of `people[start:end]`, padded with -1. See `Eligibility`."""
    value_bits, must_meet, must_avoid = demands
    kept = np.full((len(users), count), -1, np.int32)
    is_out = np.zeros(len(circle), np.bool_)
    user_names, user_holds = np.zeros(len(value_bits), np.bool_), np.zeros(len(value_bits), np.bool_)
    for row, user in enumerate(users):
        if circle[user] < 0:
            continue
        _toggle(is_out, ruled_out, user)
        _toggle(user_names, named, user)
        _toggle(user_holds, held, user)
        found = 0
        for other in people[starts[row] : ends[row]]:
            if found == count:
                break
            if other == user or is_out[other] or not active[other]:
                continue
            met = _bits_met(user_names, held, other, value_bits)
            if not _meets_demands(met, must_meet[user], must_avoid[user]) or not _is_in_ranges(ranges, user, other):
                continue
            met = _bits_met(user_holds, named, other, value_bits)
            if not _meets_demands(met, must_meet[other], must_avoid[other]) or not _is_in_ranges(ranges, other, user):
                continue
            kept[row, found] = other
            found += 1
        _toggle(is_out, ruled_out, user)
        _toggle(user_names, named, user)
        _toggle(user_holds, held, user)
    return kept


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
def _is_in_ranges(ranges: np.ndarray, wisher: int, other: int) -> bool:
    within = True
    for condition in range(ranges.shape[1]):
        low, high = ranges[wisher, condition, 0], ranges[wisher, condition, 1]
        within &= _is_within(low, high, ranges[other, condition, 2])
    return within

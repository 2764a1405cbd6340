"""Counts the contacts that satisfy each person's rule as it grows. Compiled, so only `fit` imports it."""

import numpy as np
from numba import njit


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

"""Picks the best few of many. Each is one integer, its `sort_key`."""

import numpy as np
from numba import njit

from scoring.methods.lists import LOW_BITS, sort_key

SURPLUS = 3  # so many times the number wanted are gathered before the worse are dropped. Tuned

key_of = njit(nogil=True, cache=True)(sort_key)


@njit(nogil=True, cache=True)
def score_of(key: int) -> np.float32:
    """Of a score that is not negative."""
    return np.int32(key >> 32).view(np.float32)


@njit(nogil=True, cache=True)
def position_of(key: int) -> int:
    return LOW_BITS - (key & LOW_BITS)


@njit(nogil=True, cache=True)
def best(keys: np.ndarray, top: int) -> np.ndarray:
    """The `top` largest keys, in no order. It overwrites the others, most of which are only compared with a floor."""
    if len(keys) <= SURPLUS * top or not top:
        return partition(keys, top)
    count, floor = 0, np.iinfo(np.int64).min
    for key in keys:
        keys[np.uint32(count)] = key
        count += key > floor
        if count == SURPLUS * top:
            count, floor = top, partition(keys[:count], top).min()
    return partition(keys[:count], top)


@njit(nogil=True, cache=True)
def partition(keys: np.ndarray, top: int) -> np.ndarray:
    """Moves the `top` largest keys to the front, and returns them: quickselect with no branch to miss."""
    low, high = 0, len(keys)
    while low < top < high:
        middle = (low + high) // 2
        pivot = keys[middle]
        keys[middle] = keys[high - 1]
        split = low
        for at in range(low, high - 1):
            key = keys[at]
            keys[at] = keys[split]
            keys[split] = key
            split += key > pivot
        keys[high - 1] = keys[split]
        keys[split] = pivot
        if split < top:
            low = split + 1
        else:
            high = split
    return keys[:top]


@njit(nogil=True, cache=True)
def best_first(keys: np.ndarray, top: int) -> np.ndarray:
    """`best`, in order."""
    keys = best(keys, top)
    for end in range(1, len(keys)):
        key, at = keys[end], end
        while at > 0 and keys[at - 1] < key:
            keys[at] = keys[at - 1]
            at -= 1
        keys[at] = key
    return keys

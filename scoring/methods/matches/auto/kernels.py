"""The inner loops of ranking. Compiled, so only `fit` and `rank` import them."""

import numpy as np
from numba import njit


@njit(nogil=True, cache=True, fastmath=True)
def weighted_sums(
    first: np.ndarray,
    second: np.ndarray,
    starts: np.ndarray,
    features: np.ndarray,
    values: np.ndarray,
    candidates: np.ndarray,
) -> np.ndarray:
    """Each candidate's sparse features times two rows of weights per user: shape (2, users, candidates)."""
    sums = np.zeros((2, *candidates.shape), np.float32)
    for row in range(len(candidates)):
        first_weights, second_weights = first[row], second[row]
        for place, candidate in enumerate(candidates[row]):
            if candidate >= 0:
                first_sum = second_sum = np.float32(0)
                # Unsigned, so that no index is checked for counting from the end.
                for entry in range(np.uint32(starts[candidate]), np.uint32(starts[candidate + 1])):
                    feature = np.uint32(features[entry])
                    first_sum += first_weights[feature] * values[entry]
                    second_sum += second_weights[feature] * values[entry]
                sums[0, row, place], sums[1, row, place] = first_sum, second_sum
    return sums


@njit(nogil=True, cache=True)
def strongest(
    weights: np.ndarray,
    starts: np.ndarray,
    traits: np.ndarray,
    shares: np.ndarray,
    candidates: np.ndarray,
    least: float,
) -> np.ndarray:
    """Per user and candidate, the candidate's trait that adds the most, if it adds at least `least`; else -1."""
    found = np.full(candidates.shape, -1, np.int16)
    for row in range(len(candidates)):
        for place, candidate in enumerate(candidates[row]):
            most = least
            for entry in range(starts[candidate], starts[candidate + 1] if candidate >= 0 else 0):
                if weights[row, traits[entry]] * shares[entry] >= most:
                    most, found[row, place] = weights[row, traits[entry]] * shares[entry], traits[entry]
    return found


@njit(nogil=True, cache=True, fastmath=True)
def dots(own: np.ndarray, everyone: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """Each user's vector times each of their candidates'."""
    products = np.zeros(candidates.shape, np.float32)
    for row in range(len(candidates)):
        for place, candidate in enumerate(candidates[row]):
            product = np.float32(0)
            for dimension in range(own.shape[1]):
                product += own[row, dimension] * everyone[candidate, dimension]
            products[row, place] = product
    return products

"""Weights that keep the busiest people from dominating a sum."""

import numpy as np
from scipy import sparse

from scoring.methods.arithmetic import row_sizes

# Added to a count before its root, so that someone with one item or one link does not count most of all. Tuned
ACTIVITY_SHRINKAGE, DEGREE_SHRINKAGE = 10, 3


def activity_weight(history: sparse.csr_array) -> np.ndarray:
    """`1 / sqrt(items + 10)` per person: someone who has everything says little about any two items."""
    return (row_sizes(history) + ACTIVITY_SHRINKAGE) ** -0.5


def degree_weight(links: sparse.csr_array) -> np.ndarray:
    """`1 / sqrt(links + 3)` per person: a link to someone who is linked to everyone says little."""
    return (row_sizes(links) + DEGREE_SHRINKAGE) ** -0.5

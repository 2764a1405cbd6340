"""Rows as directions. A row of zeros stands for something unknown, and stays zeros."""

import numpy as np

from scoring.methods.arithmetic import unit


def mean_of(vectors: np.ndarray) -> np.ndarray:
    """The mean of the known rows."""
    known = vectors.any(axis=1)
    return known.astype(np.float32) @ vectors / max(int(known.sum()), 1)


def centred(vectors: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """The direction from `centre` to each known row."""
    return unit((vectors - centre) * vectors.any(axis=1, keepdims=True))

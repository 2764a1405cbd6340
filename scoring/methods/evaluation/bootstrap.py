"""Percentile bootstrap intervals (Efron 1979).

Whole people, documents or items are resampled, since the rows of one are not independent. Every method is measured on
the same resamples, so the difference between two has an interval too.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

RESAMPLES = 500  # Convention
# A figure on the data as it is, then on each resample. NaN where it is undefined.
Draws = np.ndarray
# From the truth, the predictions and how often each row counts, as in `scoring.methods.metrics`.
Metric = Callable[[np.ndarray, np.ndarray, np.ndarray], float]


class Resamples:
    def __init__(self, units: ArrayLike, random: np.random.Generator) -> None:
        self.units = pd.Index(np.unique(units))
        draws = (random.integers(len(self), size=len(self)) for _ in range(RESAMPLES))
        self._counts = np.array([np.ones(len(self)), *(np.bincount(draw, minlength=len(self)) for draw in draws)])

    def __len__(self) -> int:
        return len(self.units)

    def mean(self, values: pd.Series) -> Draws:
        """The mean of values indexed by unit. A unit may have any number of them, and those of others are ignored."""
        totals = values.astype(float).groupby(level=0).agg(["sum", "count"]).reindex(self.units, fill_value=0)
        with np.errstate(invalid="ignore"):
            return (self._counts @ totals["sum"].to_numpy()) / (self._counts @ totals["count"].to_numpy())

    def metric(self, metric: Metric, units: ArrayLike, truth: ArrayLike, predicted: ArrayLike) -> Draws:
        rows, truth, predicted = self.units.get_indexer(units), np.asarray(truth), np.asarray(predicted)
        weights = (counts[rows] for counts in self._counts)
        return np.array([metric(truth, predicted, each) if each.any() else np.nan for each in weights])

    def distinct(self, values: pd.Series) -> Draws:
        """How many different values the units have.

        A resample repeats units and so always has fewer. The draws are moved up by that bias.
        """
        rows, codes = self.units.get_indexer(values.index), pd.factorize(values)[0]
        draws = np.array([np.count_nonzero(np.bincount(codes, counts[rows])) for counts in self._counts], float)
        draws[1:] += draws[0] - draws[1:].mean()
        return draws


def interval(draws: Draws) -> tuple[float, float]:
    """The middle 95% of the resamples."""
    low, high = np.nanpercentile(draws[1:], [2.5, 97.5])
    return float(low), float(high)

"""Lets a linear model learn a bent line for a feature of unknown shape.

The hinges are those of Friedman 1991, "Multivariate Adaptive Regression Splines", with fixed knots.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from scoring.methods.arithmetic import ratio

# Values beyond these quantiles are held at them, so that nobody's chance rests on an extrapolation. Convention
OUTER_QUANTILE = 0.002


@dataclass(frozen=True)
class HingeBasis:
    """Turns each feature into five standardised columns: itself, and its parts above and below each tertile."""

    lows: np.ndarray  # 5 by features: each column is the feature, clipped to this range
    highs: np.ndarray
    means: np.ndarray
    scales: np.ndarray

    @classmethod
    def over(cls, features: np.ndarray) -> Self:
        quantiles = [OUTER_QUANTILE, 1 / 3, 2 / 3, 1 - OUTER_QUANTILE]
        least, lower, upper, most = np.quantile(features, quantiles, axis=0, method="nearest")
        lows = np.array([least, lower, upper, least, least])
        highs = np.array([most, most, most, lower, upper])
        columns = features[:, None].clip(lows, highs)
        has_range = highs > lows + 1e-4
        return cls(lows, highs, columns.mean(axis=0, dtype=float), ratio(has_range, columns.std(axis=0, dtype=float)))

    def columns(self, features: np.ndarray) -> np.ndarray:
        clipped = features[:, None].clip(self.lows, self.highs)
        return ((clipped - self.means) * self.scales).reshape(len(features), -1)

"""A logistic regression with a normal prior per weight, and bent lines for measures of unknown shape."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from scoring.methods.arithmetic import ratio

NEWTON_STEPS = 25


@dataclass(frozen=True)
class Bends:
    """Turns each measure into five standardised columns: itself, and its parts above and below two tertiles.

    Values beyond those seen are held at the ends, so that nobody's chance rests on an extrapolation.
    """

    lows: np.ndarray  # 5 by measures
    highs: np.ndarray
    means: np.ndarray
    scales: np.ndarray

    @classmethod
    def over(cls, measures: np.ndarray) -> Self:
        least, lower, upper, most = np.quantile(measures, [0.002, 1 / 3, 2 / 3, 0.998], axis=0, method="nearest")
        lows, highs = np.array([least, lower, upper, least, least]), np.array([most, most, most, lower, upper])
        columns = measures[:, None].clip(lows, highs)
        scales = ratio(highs > lows + 1e-4, columns.std(axis=0, dtype=float))
        return cls(lows, highs, columns.mean(axis=0, dtype=float), scales)

    def columns(self, measures: np.ndarray) -> np.ndarray:
        return ((measures[:, None].clip(self.lows, self.highs) - self.means) * self.scales).reshape(len(measures), -1)


def logistic_weights(columns: np.ndarray, outcomes: np.ndarray, means: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    """The most probable weights, by Newton's method. No step moves a logit far, which keeps it from overshooting."""
    weights, precisions = means.astype(float), spreads**-2.0
    for _ in range(NEWTON_STEPS):
        chances = expit(columns @ weights)
        slope = (outcomes - chances) @ columns - precisions * (weights - means)
        scaled = columns * np.sqrt(chances * (1 - chances))[:, None]
        step = np.linalg.solve(scaled.T @ scaled + np.diag(precisions), slope)
        moved = np.sqrt(np.mean((columns @ step) ** 2))
        weights += step / max(moved, 1)
        if moved < 1e-3:
            break
    return weights

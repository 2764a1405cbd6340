"""What one person brings to a decision, as the one who decides or as the one who asks."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from scoring.methods.matches.auto.blend import Bends
from scoring.methods.matches.auto.signals import Signals

DECIDER, ASKER = 0, 1
# The prior mean and spread of the weights of being a newcomer, of a person's effect, and of a newcomer's profile.
PLAIN_PRIORS = [(0, 0.1), (0.6, 0.3), (0.1, 0.08), (0.35, 0.08), (0.35, 0.08)]
IS_NEW, EFFECT, EXPECTED, MEASURES = slice(0, 1), slice(1, 2), slice(2, 5), slice(5, None)
IDLENESS_SPREAD, MEASURE_SPREAD = 0.25, 0.02
PEOPLE_PER_BLOCK = 20_000


def facts_of(signals: Signals, role: int) -> np.ndarray:
    """A row per person, with the columns named above. Idleness is the first of the measures."""
    of_the_role = [signals.effects[role], signals.expected[role]]
    return np.column_stack([signals.is_new, *of_the_role, signals.idleness, signals.about])


@dataclass(frozen=True)
class Role:
    """Turns facts into the blend's columns. A newcomer starts as an average person with their profile."""

    means: np.ndarray
    bends: Bends

    @classmethod
    def over(cls, facts: np.ndarray) -> Self:
        is_known = ~facts[:, IS_NEW].any(axis=1)
        known = facts[is_known] if is_known.any() else facts
        return cls(known.mean(axis=0), Bends.over(known[:, MEASURES]))

    @property
    def priors(self) -> list[tuple[float, float]]:
        bends, measures = self.bends.lows.shape
        return PLAIN_PRIORS + [(0, IDLENESS_SPREAD), *[(0, MEASURE_SPREAD)] * (measures - 1)] * bends

    def columns(self, facts: np.ndarray) -> np.ndarray:
        is_new, centred = facts[:, IS_NEW], facts - self.means
        plain = [is_new, (1 - is_new) * centred[:, EFFECT], is_new * centred[:, EXPECTED]]
        return np.hstack([*plain, (1 - is_new) * self.bends.columns(facts[:, MEASURES])])

    def terms(self, facts: np.ndarray, weights: np.ndarray) -> np.ndarray:
        blocks = np.array_split(facts, len(facts) // PEOPLE_PER_BLOCK + 1)
        return np.concatenate([self.columns(block) @ weights for block in blocks])

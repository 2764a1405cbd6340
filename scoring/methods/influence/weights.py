"""How the terms add up to influence and activity."""

from datetime import datetime

import numpy as np
import pandas as pd
from pydantic import Field

from scoring.methods.arithmetic import ratio
from scoring.methods.base import Params
from scoring.methods.items.params import RatingParams
from scoring.methods.stored_names import stored

TERMS = {
    "influence": ("helpful", "elite_years", "fans", "compliments"),
    "activity": ("variation", "volume", "recency"),
}


def _weight(title: str) -> float:
    return Field(1.0, ge=0, le=1e6, title=title)


@stored("influence.weights")
class Weights(Params):
    helpful: float = _weight("Helpful share")
    elite_years: float = _weight("Elite years")
    fans: float = _weight("Fans")
    compliments: float = _weight("Compliments")
    variation: float = _weight("Variation of ratings")
    volume: float = _weight("Amount of reviewing")
    recency: float = _weight("Recency")
    normalised: bool = Field(False, title="Scale each component by its maximum")
    now: datetime | None = Field(None, title="Ignore reviews after", description="By default, the latest review.")

    def weigh(self, terms: pd.DataFrame) -> pd.DataFrame:
        """`terms` with `influence` and `activity` added: each the sum of weight * scale * term (Eq. 1 and 2)."""
        return terms.assign(
            **{measure: sum(self._part(terms, name) for name in names) for measure, names in TERMS.items()}
        )

    def _part(self, terms: pd.DataFrame, name: str) -> np.ndarray:
        values = terms[name].to_numpy(float)
        return getattr(self, name) * (over_maximum(values) if self.normalised else values)

    @property
    def cutoff(self) -> pd.Timestamp | None:
        return None if self.now is None else pd.to_datetime(self.now, utc=True).tz_localize(None)


class InfluenceParams(Weights, RatingParams):
    """The weights belong to the `influence` task, and the scale to `items`. Each task borrows the other's."""


def over_maximum(values: np.ndarray) -> np.ndarray:
    return ratio(values, values.max(initial=0))

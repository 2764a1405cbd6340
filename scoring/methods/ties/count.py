"""The baseline that any measure of tie strength must beat."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from scoring.methods.base import Context, Params
from scoring.methods.community import Community
from scoring.methods.stored_names import stored
from scoring.methods.ties.base import Pairs, TieMethod
from scoring.methods.ties.network import Network


@stored("ties.count")
@dataclass(frozen=True)
class Count(TieMethod):
    """The number of interactions that the person began with the friend."""

    @classmethod
    def fit(cls, data: Community, params: Params, context: Context) -> Self:
        return cls(Network.of(data), {"count": 1})

    def signals(self, pairs: Pairs) -> dict[str, np.ndarray]:
        return {"count": pairs.sent}

    def ceiling(self, signal: str) -> float:
        return float(self.network.counts.data.max(initial=0))

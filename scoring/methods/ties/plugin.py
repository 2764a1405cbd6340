"""Makes a tie-strength method of another package's `Scorer`."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from scoring.methods.arithmetic import rows_of
from scoring.methods.base import Context, Params
from scoring.methods.community import Community
from scoring.methods.scorer import Adapter, PluginMethod, Scorer, scores_of
from scoring.methods.stored_names import stored
from scoring.methods.ties.base import Pairs, TieMethod
from scoring.methods.ties.network import Network


@stored("ties.plugin")
@dataclass(frozen=True)
class TiePlugin(Adapter, TieMethod):
    """A strength is never negative, so scores are raised by the lowest between friends, if that is below 0."""

    scorer: Scorer
    lowest: float
    highest: float

    @classmethod
    def around(cls, scorer: Scorer, data: Community, params: Params, context: Context) -> Self:
        network = Network.of(data)
        scores = scores_of(scorer, rows_of(network.friends), network.friends.indices)
        return cls(network, {"plugin": 1}, scorer, float(scores.min(initial=0)), float(scores.max(initial=0)))

    def signals(self, pairs: Pairs) -> dict[str, np.ndarray]:
        return {"plugin": (scores_of(self.scorer, pairs.users, pairs.others) - self.lowest).clip(min=0)}

    def ceiling(self, signal: str) -> float:
        return self.highest - self.lowest


@cache
def method_for(scorer: type[Scorer]) -> PluginMethod:
    return PluginMethod(TiePlugin, scorer)

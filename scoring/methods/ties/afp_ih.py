"""AFP-IH: tie strength from activity-field preference and interactive habit.

From *Research on Relationship Strength under Personalized Recommendation Service*, sections 4.3 to 4.5.
"""

from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from pydantic import Field, field_validator
from scipy import sparse

from scoring.methods import base
from scoring.methods.arithmetic import entries, ratio
from scoring.methods.community import Community
from scoring.methods.stored_names import stored
from scoring.methods.ties.base import Pairs, TieMethod
from scoring.methods.ties.interaction import Activity, interaction_strength, relative
from scoring.methods.ties.network import Network
from scoring.methods.ties.regions import Region, three_way
from scoring.methods.ties.similarity import FieldShares, Similarity

PARTS = ("interaction_strength", "common_friend_rate", "post_similarity")
Weight = Annotated[float, Field(ge=0, le=1)]


@stored("ties.afp_ih")
@dataclass(frozen=True)
class AfpIh(TieMethod):
    """Eq. 22: `RS = w1 * IS' + w2 * CFR + w3 * SimF`."""

    class Params(base.Params):
        weights: tuple[Weight, Weight, Weight] = Field(
            (0.4, 0.3, 0.3), description="Of interaction strength, common-friend rate and post similarity."
        )

        @field_validator("weights")
        @classmethod
        def add_up_to_one(cls, weights: tuple[float, float, float]) -> tuple[float, float, float]:
            if abs(sum(weights) - 1) > 1e-6:
                raise ValueError("the three weights must add up to 1")
            return weights

    interaction: sparse.csr_array
    similarity: Similarity

    # The ablations change these three, and `post_similarity`.
    by_field = True
    by_habit = True
    regions = staticmethod(three_way)

    @classmethod
    def fit(cls, data: Community, params: Params, context: base.Context) -> Self:
        network, fields = Network.of(data), context.upstream.get("fields")
        activity, regions = Activity.of(data, network.counts), cls.regions(data, fields)
        context.progress(0.3, "Weighing interactions")
        return cls(
            network,
            dict(zip(PARTS, params.weights, strict=True)),
            relative(interaction_strength(activity, regions, cls.by_field, cls.by_habit)),
            cls.post_similarity(data, regions, network, context),
        )

    @staticmethod
    def post_similarity(data: Community, regions: list[Region], network: Network, context: base.Context) -> Similarity:
        return FieldShares.of(data, regions, network.friends, context.upstream.get("fields"))

    def parts(self, users: np.ndarray, others: np.ndarray) -> np.ndarray:
        """`IS'` (over the user's largest), `CFR` and `SimF` before weighting, of shape (pairs, 3)."""
        return np.column_stack(list(self.signals(Pairs(self.network, users, others)).values()))

    def signals(self, pairs: Pairs) -> dict[str, np.ndarray]:
        parts = (
            entries(self.interaction, pairs.users, pairs.others),
            common_friend_rate(pairs),
            self.similarity.between(pairs.users, pairs.others),
        )
        return dict(zip(PARTS, parts, strict=True))

    def further_facts(self, pairs: Pairs) -> dict[str, np.ndarray]:
        return {"post_overlap": self.similarity.overlap(pairs.users, pairs.others)}

    def ceiling(self, signal: str) -> float:
        return self.similarity.ceiling if signal == "post_similarity" else 1


def common_friend_rate(pairs: Pairs) -> np.ndarray:
    """Eq. 19: `CFR = common friends / friends of i`."""
    return ratio(pairs.common_friends, pairs.network.friend_counts[pairs.users])

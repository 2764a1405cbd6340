"""The three-way method of "Research on Relationship Strength under Personalized Recommendation Service", 4.2."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import Field, model_validator
from scipy.special import expit, logit

from scoring.methods import base
from scoring.methods.community import Community
from scoring.methods.fields.placement import ALPHA, BETA, Placement
from scoring.methods.stored_names import stored

LEAD_AT_BETA, LEAD_AT_ALPHA = 0.039, 0.079  # the leads that `normalise` takes to the paper's two thresholds. Tuned


def lead(cosines: np.ndarray, rivalry: float = 0.5) -> np.ndarray:
    """`cor(d, f) - rivalry * max over topics of cor(d, topic)`, from each document's cosines (Eq. 1-2)."""
    return cosines - rivalry * cosines.max(axis=1, keepdims=True)


def normalise(values: np.ndarray, at_beta: float = LEAD_AT_BETA, at_alpha: float = LEAD_AT_ALPHA) -> np.ndarray:
    """Ncor: the logistic curve that passes through the paper's thresholds at the two values given.

    >>> normalise(np.array([0.039, 0.079])).round(6).tolist()
    [0.7, 0.8]
    """
    slope = (logit(ALPHA) - logit(BETA)) / (at_alpha - at_beta)
    return expit(logit(BETA) + slope * (values - at_beta))


class Thresholds(base.Params):
    alpha: float = Field(ALPHA, gt=0, le=1, description="A document is in a field from this score up.")
    beta: float = Field(BETA, ge=0, lt=1, description="A document is outside a field up to this score.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.beta >= self.alpha:
            raise ValueError("beta must be below alpha")
        return self


@stored("fields.three_way")
@dataclass(frozen=True)
class ThreeWay(Placement):
    Params = Thresholds

    @classmethod
    def fit(cls, data: Community, params: Thresholds, context: base.Context) -> Self:
        from scoring.methods.fields.space import Space

        space = Space.of(data, context.part(0, 0.9))
        fields = len(space.topics.names)

        def place(rows: slice) -> np.ndarray:
            documents = space.documents(rows)
            known = np.outer(documents.any(axis=1), space.centres[:fields].any(axis=1))
            return (known * normalise(lead(documents @ space.centres.T)[:, :fields])).astype(np.float32)

        scores = space.for_all(place, context.part(0.9, 1))
        return cls(space.topics.names, data.documents[["id"]], scores, params.alpha, params.beta, space.facts())

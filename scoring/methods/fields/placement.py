"""What every fields method gives: a score and a region for each document in each field."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from scoring.methods.base import Tabulator

REGIONS = ("negative", "boundary", "positive")
NEGATIVE, BOUNDARY, POSITIVE = range(3)
ALPHA, BETA = 0.8, 0.7  # the thresholds of the positive and the boundary region. The tie-strength paper's


def regions_of(scores: np.ndarray, alpha: float, beta: float) -> np.ndarray:
    """Positive from `alpha` up, negative up to `beta`, and boundary between them (Eq. 3).

    >>> regions_of(np.array([0.7, 0.75, 0.8]), alpha=0.8, beta=0.7).tolist()
    [0, 1, 2]
    """
    return (scores > beta).astype(np.int8) + (scores >= alpha)


@dataclass(frozen=True)
class Placement(Tabulator):
    names: list[str]
    documents: pd.DataFrame  # `id`, in the order of `Community.documents`
    scores: np.ndarray  # (documents, fields), from 0 to 1; 0 for a document with no known word
    alpha: float
    beta: float
    facts: dict[str, Any]

    @cached_property
    def regions(self) -> np.ndarray:
        """NEGATIVE, BOUNDARY or POSITIVE, in the shape of `scores`."""
        return regions_of(self.scores, self.alpha, self.beta)

    def best(self, rows: np.ndarray | slice) -> np.ndarray:
        """The best field of each of these documents, or one past the last field for a document that is in none."""
        scores = self.scores[rows]
        return np.where((scores > self.beta).any(axis=1), scores.argmax(axis=1), len(self.names))

    def best_fields(self, ids: list[str]) -> dict[str, str | None]:
        """By document id, for those that were placed."""
        rows = np.flatnonzero(self.documents["id"].isin(ids))
        names = [*self.names, None]
        return {key: names[field] for key, field in zip(self.documents["id"].iloc[rows], self.best(rows), strict=True)}

    def doubt(self, fields: int | slice) -> np.ndarray:
        """How near each document's score in `fields` is to the middle of the boundary region, from 0 to 1."""
        return 1 - np.abs(self.scores[:, fields] - (self.alpha + self.beta) / 2)

    def table(self, top: int | None = None) -> pd.DataFrame:
        """Every document in every field, or each field's `top` documents."""
        if top is None:
            rows, columns = np.indices(self.scores.shape).reshape(2, -1)
        else:
            best = np.argsort(-self.scores, axis=0, kind="stable")[:top]
            rows, columns = best.T.ravel(), np.repeat(np.arange(len(self.names)), len(best))
        return pd.DataFrame(
            {
                "document": self.documents["id"].array.take(rows),
                "field": pd.Categorical.from_codes(columns, self.names),
                "score": self.scores[rows, columns],
                "region": pd.Categorical.from_codes(self.regions[rows, columns], REGIONS),
            }
        )

    def report(self) -> dict[str, Any]:
        sizes = {
            name: dict(zip(REGIONS, np.bincount(column, minlength=len(REGIONS)).tolist(), strict=True))
            for name, column in zip(self.names, self.regions.T, strict=True)
        }
        return {"alpha": self.alpha, "beta": self.beta, "documents": sizes, **self.facts}

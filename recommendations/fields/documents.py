"""A field's top, boundary and most disputed documents."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from labeling.dashboard import questions_with
from recommendations.lists import Page
from scoring.methods.arithmetic import positions_of
from scoring.methods.fields.placement import BOUNDARY, POSITIVE, REGIONS, Placement, regions_of
from scoring.models import Run
from scoring.runs.current import fitted
from socialrec.datasets.documents import find_documents
from socialrec.datasets.models import Dataset

Row = dict[str, Any]
NO_VOTES: Row = {"votes": None, "consensus": None}


@dataclass(frozen=True)
class Shelf:
    """One `kind` of a field's documents. Without a run of the field, only disputes are known."""

    dataset: Dataset
    run: Run | None
    field: str
    kind: str

    def page(self, limit: int, offset: int) -> Page:
        """A document that has gone since the run leaves a gap, so a short page need not be the last."""
        wanted = slice(offset, offset + limit + 1)
        placement: Any = fitted(self.run).method if self.run and self.field in self.run.report["documents"] else None
        if self.kind == "disputed":
            rows = self._disputed(placement, wanted)
        else:
            rows = self._ranked(placement, wanted) if placement else []
        documents = find_documents(self.dataset, [row["id"] for row in rows[:limit]])
        shown = [NO_VOTES | row | {"document": documents[row["id"]]} for row in rows if row["id"] in documents]
        return Page(shown, has_more=len(rows) > limit)

    def _ranked(self, placement: Placement, wanted: slice) -> list[Row]:
        """The positive region by score, or the boundary region from its middle outwards."""
        column = placement.names.index(self.field)
        scores = placement.scores[:, column]
        region, merit = (POSITIVE, scores) if self.kind == "top" else (BOUNDARY, placement.doubt(column))
        members = np.flatnonzero(regions_of(scores, placement.alpha, placement.beta) == region)
        if len(members) > wanted.stop:
            members = members[merit[members] >= np.partition(merit[members], -wanted.stop)[-wanted.stop]]
        best = members[np.argsort(-merit[members], kind="stable")][wanted]
        ids = placement.documents["id"].iloc[best]
        return [{"id": key, **self._verdict(placement, row)} for key, row in zip(ids, best, strict=True)]

    def _disputed(self, placement: Placement | None, wanted: slice) -> list[Row]:
        ranked = questions_with(self.dataset, "disputed")
        questions = ranked[ranked["field"] == self.field].iloc[wanted]
        rows = positions_of(questions["document"], placement.documents["id"] if placement else [])
        return [
            {
                "id": question["document"],
                "votes": {region: question[region] for region in REGIONS},
                "consensus": question["region"] or None,
                **self._verdict(placement, row),
            }
            for question, row in zip(questions.to_dict("records"), rows, strict=True)
        ]

    def _verdict(self, placement: Placement | None, row: int) -> Row:
        if placement is None or row < 0:
            return {"score": None, "region": None}
        score = placement.scores[row, placement.names.index(self.field)]
        return {"score": float(score), "region": REGIONS[regions_of(score, placement.alpha, placement.beta)]}

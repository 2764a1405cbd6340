"""Reads an influence run under any weights. The page and the API both come through here."""

import math
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from rest_framework.exceptions import ValidationError

from recommendations.available import available_among
from recommendations.lists import Page
from recommendations.record import Record
from recommendations.records import Records
from scoring.methods.influence.standing import ALL, MEASURES, TOP_TEN
from scoring.methods.influence.weights import TERMS, Weights
from scoring.models import Run
from scoring.runs.current import fitted
from scoring.scales import scale_of
from socialrec.accounts.policy import Policy

COMPONENTS = [name for names in TERMS.values() for name in names]


class Board:
    def __init__(self, policy: Policy, run: Run, asked: Mapping[str, Any]) -> None:
        """`asked` comes from `BoardSerializer`. What it leaves out is as in the run."""
        self._fit = fitted(run)
        self.standing = self._fit.method
        self._policy, self._are_ratings = policy, scale_of(policy.dataset, run).kind == "ratings"
        # To rank a category's people is to say that they have its items.
        self.categories = list(self.standing.spans) if policy.sees_raters(self._are_ratings) else [ALL]
        self.by: str = asked.get("by", run.method)
        self.category: str = asked.get("category", ALL)
        if self.category != ALL and not policy.sees_raters(self._are_ratings):
            raise ValidationError({"category": ["This dataset shows who has which items only to its managers."]})
        if self.category not in self.categories:
            raise ValidationError({"category": ["Nobody had reviewed in this category at the last run."]})
        changed = {name: value for name, value in asked.items() if name in Weights.model_fields}
        self.weights = self.standing.weights.model_copy(update=changed)

    def weight_values(self) -> dict[str, Any]:
        return self.weights.model_dump(exclude={"now"})

    def components(self) -> list[dict[str, Any]]:
        """Those for which the dataset has data."""
        unused, weights = self.standing.unused_terms(), self.weight_values()
        return [
            {"name": name, "title": Weights.model_fields[name].title, "measure": measure, "weight": weights[name]}
            for measure, names in TERMS.items()
            for name in names
            if name not in unused
        ]

    def page(self, limit: int, offset: int) -> Page:
        rows = [
            {
                "id": person.id,
                "name": person.name,
                "rank": rank,
                **{name: terms[name] for name in ("score", *MEASURES, "reviews")},
                "components": {name: terms[name] for name in COMPONENTS},
            }
            for rank, (person, terms) in enumerate(self._leaders(self.by, limit + 1, offset), offset + 1)
        ]
        return Page(rows[:limit], has_more=len(rows) > limit)

    def top_tens(self) -> list[dict[str, Any]]:
        """For each measure, its first ten people, and how far their latest ratings lie from everyone's mean."""
        return [self._top_ten(measure) for measure in MEASURES]

    def correlations(self) -> dict[str, dict[str, float | None]]:
        table = self.standing.correlations(self.category, self.weights)
        return {measure: {name: _number(r) for name, r in row.items()} for measure, row in table.iterrows()}

    def _leaders(self, measure: str, count: int, offset: int = 0) -> Iterator[tuple[Record, dict[str, Any]]]:
        ranked = self.standing.ranking(measure, self.category, self.weights)
        if self.category != ALL and not self._policy.sees_raters(explicit=False):
            ranked = ranked[ranked["has_rated"]]
        keys = self._fit.users.keys(ranked["user"]).tolist()
        chosen = dict(islice(available_among("users", keys), offset, offset + count))
        return zip(chosen.values(), ranked.iloc[list(chosen)].to_dict("records"), strict=True)

    def _top_ten(self, measure: str) -> dict[str, Any]:
        leaders = {terms["user"]: person for person, terms in self._leaders(measure, TOP_TEN)}
        positions = self._fit.users.positions([person.pk for person in leaders.values()])
        table = self.standing.comparison(positions, self.category)
        table = table.assign(key=self._fit.items.keys(table["item"]), gap=table["difference"].abs())
        items = Records("items")
        items.load(table["key"].tolist())
        people = [
            {
                "id": person.id,
                "name": person.name,
                "mean_gap": _number((own := table[table["user"] == position])["gap"].mean()),
                "ratings": [
                    {"id": item.id, "name": item.name, "rating": row["rating"], "mean": row["mean"]}
                    for row in own.to_dict("records")
                    if self._policy.sees_raters(self._are_ratings) and (item := items[row["key"]]) and item.available
                ],
            }
            for position, person in leaders.items()
        ]
        return {"by": measure, "mean_gap": _number(table["gap"].mean()), "people": people}


def _number(value: float) -> float | None:
    return None if math.isnan(value) else float(value)

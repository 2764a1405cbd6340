"""A person's items: the stored list, with the live rules applied and a fallback behind it."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING, Any

from rest_framework import serializers

from recommendations.items.facts import FactCheck
from recommendations.items.reasons import Facts, explain
from recommendations.listing import Listing
from recommendations.reasons import Names, Reason
from recommendations.record import Record
from recommendations.records import pairs
from scoring.methods.multivalued import split_values
from scoring.runs.current import has_fit
from scoring.runs.packing import Entry

if TYPE_CHECKING:
    from recommendations.items.fallback import LiveFallback


class ItemListing(Listing):
    filter_names = {"category": "Only items of this category."}
    detail_fields = {
        "rating": serializers.FloatField(allow_null=True, help_text="Predicted; null if the data has no ratings."),
        "categories": serializers.ListField(child=serializers.CharField()),
    }
    people_evidence = ("friends", "neighbours", "backers")
    item_evidence = ("resembles",)
    serves_strangers = True

    _has: Mapping[int, set[int]] = {}
    _facts: Mapping[tuple[int, int], Facts] = {}

    def prepare(self, people: list[Record]) -> Mapping[int, set[int]]:
        # A run leaves out all that a person had by then.
        if self.dataset.revision != self.run.revision:
            self._has = pairs(self.dataset, (p.pk for p in people), ("datasets_rating", "user_id", "item_id"))
        return self._has

    def entries(self, person: Record, stored: Iterator[Entry]) -> Iterable[Entry]:
        # The parts score on scales of their own. Holding each score to the one before keeps a list sorted by it.
        ceiling = inf
        for entry in self._parts(person, stored):
            entry.score = ceiling = min(entry.score, ceiling)
            yield entry

    def allows(self, person: Record, entry: Entry, candidate: Record) -> bool:
        wanted = self.filters.get("category")
        return candidate.owner != person.pk and (not wanted or wanted in self._categories(candidate))

    def prepare_reasons(self, shown: Mapping[Record, list[Entry]], friends: Mapping[int, set[int]]) -> None:
        self._facts = self._check.facts(shown, friends, self._has)

    def why_empty(self, person: Record) -> str:
        where = f" in “{category}”" if (category := self.filters.get("category")) else ""
        return (
            f"No item{where} is left for {person.name}. A list leaves out what they have or own, hidden items, and"
            " those that all their raters dislike."
        )

    def reasons(self, person: Record, entry: Entry, candidate: Record, names: Names) -> list[Reason]:
        return explain(self._facts[person.pk, entry.candidate], names, self._check.scale.kind == "ratings")

    def details(self, person: Record, entry: Entry, candidate: Record) -> dict[str, Any]:
        rating = entry.evidence.get("rating")
        # Stored in single precision, whose last digits are noise.
        return {"rating": rating and float(f"{rating:.6g}"), "categories": self._categories(candidate)}

    def _parts(self, person: Record, stored: Iterator[Entry]) -> Iterator[Entry]:
        if self._has.get(person.pk) and has_fit(self.run) and self._fallback.had_no_ratings(person):
            yield from self._fallback.opening(person)
        yield from stored
        yield from self._fallback.rest(person)

    @cached_property
    def _fallback(self) -> "LiveFallback":
        from recommendations.items.fallback import LiveFallback  # brings scipy, which most readings can do without

        return LiveFallback(self.as_of, self.run, self.filters.get("category", ""))

    @cached_property
    def _check(self) -> FactCheck:
        return FactCheck(self.dataset, self.run)

    def _categories(self, item: Record) -> list[str]:
        return split_values(item.category, self.run.report.get("commas", False))

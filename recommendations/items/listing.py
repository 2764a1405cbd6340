"""A person's items: the stored list, with the live rules applied and a fallback behind it."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING, Any

from rest_framework import serializers

from recommendations.items.reasons import explain
from recommendations.listing import Listing
from recommendations.reasons import Names, Reason
from recommendations.records import Record, pairs
from scoring.packing import Entry

if TYPE_CHECKING:
    from recommendations.items.fallback import Fallback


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
        return candidate.owner != person.pk and (not wanted or wanted in _categories(candidate))

    def reasons(self, person: Record, entry: Entry, candidate: Record, names: Names) -> list[Reason]:
        return explain(entry.evidence, names)

    def details(self, person: Record, entry: Entry, candidate: Record) -> dict[str, Any]:
        rating = entry.evidence.get("rating")
        # Stored in single precision, whose last digits are noise.
        return {"rating": rating and float(f"{rating:.6g}"), "categories": _categories(candidate)}

    def _parts(self, person: Record, stored: Iterator[Entry]) -> Iterator[Entry]:
        if self._has.get(person.pk) and self._fallback.had_no_ratings(person):
            yield from self._fallback.opening(person)
        yield from stored
        yield from self._fallback.rest(person)

    @cached_property
    def _fallback(self) -> "Fallback":
        from recommendations.items.fallback import Fallback  # brings scipy, which most readings can do without

        return Fallback(self.dataset, self.run, self.filters.get("category", ""))


def _categories(item: Record) -> list[str]:
    return [name for part in item.category.split("|") if (name := part.strip())]

"""A person's items: the stored list, with the live rules applied and a fallback behind it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING, Any

from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied

from recommendations.items.facts import FactCheck
from recommendations.items.reasons import Facts, because, explain
from recommendations.listing import Listing
from recommendations.reasons import Names, Reason, reason
from recommendations.record import Record
from recommendations.records import pairs
from scoring.methods.multivalued import split_values
from scoring.runs.current import has_fit
from scoring.runs.freshness import last_event
from scoring.runs.packing import Entry

if TYPE_CHECKING:
    from recommendations.items.fallback import LiveFallback
    from recommendations.items.live import LiveLists


class ItemListing(Listing):
    filter_names = {"category": "Only items of this category."}
    flag_names = {
        "repeats": "Also list what the person has had, as for “buy it again”.",
        "second_person": "Word the reasons for the person themselves: “you” and “your”.",
    }
    detail_fields = {
        "rating": serializers.FloatField(allow_null=True, help_text="Predicted; null if the data has no ratings."),
        "categories": serializers.ListField(child=serializers.CharField()),
    }
    people_evidence = ("friends", "neighbours", "backers")
    item_evidence = ("resembles", "source")
    serves_strangers = True

    _has: Mapping[int, set[int]] = {}
    _facts: Mapping[tuple[int, int], Facts] = {}
    _live: "LiveLists | None" = None
    _at_first_page: "LiveLists | None" = None

    def prepare(self, people: list[Record]) -> Mapping[int, set[int]]:
        if self.filters.get("repeats") and not self._tells_history:
            raise PermissionDenied("Repeats show what a person has bought or played, which this role may not see.")
        if self.dataset.counts.get("events") or self.filters.get("repeats") or "items" in self.filters:
            from recommendations.items.live import LiveLists  # brings scipy

            asked = self.run, self._check.scale, self.filters, people
            self._live = self._at_first_page = LiveLists(self.dataset, self.dataset, *asked)
            # A site reports what it showed, which must not shuffle the pages that follow.
            if self.last_event or self.as_of is not self.dataset:
                self._at_first_page = LiveLists(self.dataset, self.as_of, *asked, until=self.last_event)
            self.last_event = self.last_event or last_event()
            self._has = {person.pk: self._live.left_out(person) for person in people}
        # A run leaves out all that a person had by then.
        elif self.dataset.revision != self.run.revision:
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
        rest = {person: [one for one in rows if not one.evidence.get("by_history")] for person, rows in shown.items()}
        self._facts = self._check.facts(rest, friends, self._has) if any(rest.values()) else {}

    def why_empty(self, person: Record) -> str:
        where = f" in “{category}”" if (category := self.filters.get("category")) else ""
        return (
            f"No item{where} is left for {person.name}. A list leaves out what they have, own or refused, hidden"
            " items, and those that all their raters dislike."
        )

    def reasons(self, person: Record, entry: Entry, candidate: Record, names: Names) -> list[Reason]:
        second_person = bool(self.filters.get("second_person"))
        if entry.evidence.get("by_history"):
            return [self._because(person, entry.evidence["source"][0], candidate, names, second_person)]
        # The fact check knows only the people in the tables.
        if self._live and person.pk <= 0 and (sources := entry.evidence.get("resembles")):
            return [self._because(person, sources[0], candidate, names, second_person)]
        if self._live and not self._tells_history and self.dataset.counts.get("events"):
            sources = self._live.rated(person).intersection(entry.evidence.get("resembles", ()))
            names = replace(names, known_items={key: names.known_items[key] for key in sources})
        return explain(
            self._facts[person.pk, entry.candidate], names, self._check.scale.kind == "ratings", second_person
        )

    def details(self, person: Record, entry: Entry, candidate: Record) -> dict[str, Any]:
        rating = entry.evidence.get("rating")
        # Stored in single precision, whose last digits are noise.
        return {"rating": rating and float(f"{rating:.6g}"), "categories": self._categories(candidate)}

    def _parts(self, person: Record, stored: Iterator[Entry]) -> Iterator[Entry]:
        live = self._at_first_page
        if live and live.reacts:
            yield from live.opening(person)
        # After a ranking, this adds the items that the run did not know, or knew as hidden.
        if live and self.filters.get("repeats"):
            yield from (Entry(item, 1, {"source": (item,), "by_history": True}) for item in live.had(person))
        if live and live.reacts:
            yield from stored
            yield from live.popular()
        else:
            has_history = self._has.get(person.pk) and has_fit(self.run)
            if has_history and (self.filters.get("items") or self._fallback.had_no_ratings(person)):
                yield from self._fallback.opening(person)
            yield from stored
        yield from self._fallback.rest(person)

    def _because(self, person: Record, key: int, candidate: Record, names: Names, second_person: bool) -> Reason:
        deed = self._live.deed_with(person, key) if self._live and key else None
        if deed is None:
            return because(candidate, None) if not key else reason("catalogue", "From the rest of the catalogue.")
        sources = names.items([key]) if self._tells_history or key in self.filters.get("items", ()) else []
        if not sources:
            return reason("history", f"Goes with {'your' if second_person else 'their'} earlier choices.")
        if not self._tells_history:  # the caller gave the item, but not what a session did with it
            return because(candidate, sources[0], second_person=second_person)
        return because(candidate, sources[0], deed.type.verb, deed.times, second_person)

    @property
    def _tells_history(self) -> bool:
        return self.policy.sees_raters(explicit=False)

    @cached_property
    def _fallback(self) -> "LiveFallback":
        from recommendations.items.fallback import LiveFallback  # brings scipy, which most readings can do without

        return LiveFallback(self.as_of, self.run, self.filters.get("category", ""), self._chosen)

    @cached_property
    def _check(self) -> FactCheck:
        return FactCheck(self.dataset, self.run)

    def _chosen(self, person: Record) -> list[int]:
        return self._at_first_page.had(person) if self._at_first_page else []

    def _categories(self, item: Record) -> list[str]:
        return split_values(item.category, self.run.report.get("commas", False))

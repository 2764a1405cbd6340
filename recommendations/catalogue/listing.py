"""What every list of items shares: its rules, and the attributes of its rows."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from math import inf
from typing import Any

from django.utils.functional import cached_property
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied

from recommendations.catalogue import shaping
from recommendations.catalogue.attributes import Attribute
from recommendations.catalogue.index import attributes_of, cells_of, item_index
from recommendations.catalogue.rules import RULE_FIELDS, Condition, Rules
from recommendations.catalogue.selection import Selection, select_items
from recommendations.listing import Listing
from recommendations.reasons import Names, Reason, reason
from recommendations.record import Record
from recommendations.records import find_items
from scoring.methods.multivalued import split_values
from scoring.runs.current import NoFit
from scoring.runs.packing import Entry
from socialrec.datasets.models import Dataset

PINNED: Mapping[str, Any] = {}  # the evidence of a pinned entry, known by its identity
_categories = lru_cache(maxsize=1024)(split_values)  # Many items have the same cell.


class RuledListing(Listing):
    """A subclass ranks, and gives the reasons. With no rules, nothing here reads the index."""

    filter_names = {"category": "Only items of this category."}
    flag_names = {"repeats": "Also list what the person has had, as for “buy it again”."}
    query_fields = RULE_FIELDS
    detail_fields = {
        "rating": serializers.FloatField(allow_null=True, help_text="Predicted; null if the list predicts none."),
        "categories": serializers.ListField(child=serializers.CharField()),
        "attributes": serializers.DictField(required=False, help_text="Those asked for, each in its type."),
    }
    refuses_unknown_parameters = True

    _cells: Mapping[int, Mapping[str, str]] = {}

    @abstractmethod
    def ranked(self, person: Record, stored: Iterator[Entry]) -> Iterable[Entry]:
        """Best first. It should keep to `wanted`, and may repeat itself."""

    @abstractmethod
    def left_out(self, person: Record) -> set[int]:
        """What the person had or had refused at the first page."""

    @abstractmethod
    def explain(self, person: Record, entry: Entry, candidate: Record, names: Names) -> list[Reason]: ...

    def check_evidence(self, shown: Mapping[Record, list[Entry]], friends: Mapping[int, set[int]]) -> None:
        """As `prepare_reasons`, without the pins."""

    @classmethod
    def check(cls, dataset: Dataset, asked: Mapping[str, Any]) -> None:
        if asked.keys() & {"filter", "boost", "max_per", "attributes"}:
            Rules.of(asked).require(attributes_of(dataset))

    @cached_property
    def rules(self) -> Rules:
        return Rules.of(self.filters)

    @cached_property
    def wanted(self) -> Selection | None:
        """The items that pass the filters, if there are any."""
        return self._select(self.rules.filters) if self.rules.filters else None

    def prepare(self, people: list[Record]) -> Mapping[int, set[int]]:
        if self.filters.get("repeats") and not self.policy.sees_raters(explicit=False):
            raise PermissionDenied("Repeats show what a person has bought or played, which this role may not see.")
        return {}

    def entries(self, person: Record, stored: Iterator[Entry]) -> Iterator[Entry]:
        rules = self.rules
        entries: Iterable[Entry]
        if rules.boosts or rules.caps or rules.pinned:
            entries = self._shaped(person, list(stored))
        elif rules.filters or rules.excluded:
            entries = _among(self.ranked(person, stored), self.wanted, self._excluded)
        else:
            entries = self.ranked(person, stored)
        # The parts score on scales of their own. Holding each score to the one before keeps a list sorted by it.
        ceiling = inf
        for entry in entries:
            entry.score = ceiling = min(entry.score, ceiling)
            yield entry

    def allows(self, person: Record, entry: Entry, candidate: Record) -> bool:
        return candidate.owner != person.pk

    def prepare_reasons(self, shown: Mapping[Record, list[Entry]], friends: Mapping[int, set[int]]) -> None:
        if self.rules.shown:
            self._cells = cells_of(list({entry.candidate for entries in shown.values() for entry in entries}))
        if self.rules.pinned:
            shown = {person: [one for one in rows if one.evidence is not PINNED] for person, rows in shown.items()}
        self.check_evidence(shown, friends)

    def reasons(self, person: Record, entry: Entry, candidate: Record, names: Names) -> list[Reason]:
        if entry.evidence is PINNED:
            return [reason("pinned", "Featured.")]
        return self.explain(person, entry, candidate, names)

    def details(self, person: Record, entry: Entry, candidate: Record) -> dict[str, Any]:
        rating = entry.evidence.get("rating")
        details = {
            # Stored in single precision, whose last digits are noise.
            "rating": rating and float(f"{rating:.6g}"),
            "categories": list(_categories(candidate.category, self.run.report.get("commas", False))),
        }
        if self.rules.shown:
            cells = self._cells.get(candidate.pk, {})
            details["attributes"] = {one.name: one.value(cells.get(one.name, "")) for one in self._shown}
        return details

    @cached_property
    def attributes(self) -> dict[str, Attribute]:
        return attributes_of(self.dataset)

    def _shaped(self, person: Record, stored: list[Entry]) -> Iterator[Entry]:
        """Only what can be shown takes part, or an item that is dropped later would use up its group's places."""
        allowed = self.wanted or self._select([])
        with allowed.index.lock:
            allowed = allowed.without(allowed.index.owner.values == (person.pk or -1))
        barred = self._excluded | self.left_out(person)
        pins = [key for key in self._pinned if key in allowed and key not in barred]

        def rank(only: Selection | None) -> Iterable[Entry]:
            listing = self._narrowed(person, only) if only else self
            entries = _among(listing.ranked(person, iter(stored)), only or allowed, barred.union(pins))
            return shaping.boosted(entries, self._boosts) if self._boosts else entries

        entries = shaping.capped(rank, allowed, self._caps, pins) if self._caps else iter(rank(None))
        return shaping.pinned([Entry(key, 0.0, PINNED) for key in pins], entries)

    def _narrowed(self, person: Record, only: Selection) -> "RuledListing":
        listing = type(self)(self.policy, self.run, self.filters, self.as_of)
        listing.wanted, listing.last_event = only, self.last_event
        listing.prepare([person])
        return listing

    def _select(self, conditions: list[tuple[str, Condition]]) -> Selection:
        attributes = self.attributes if conditions else {}
        with item_index(self.dataset) as index:
            return select_items(index, attributes, conditions)

    @cached_property
    def _boosts(self) -> list[tuple[Selection, float]]:
        return [(self._select([("boost", condition)]), factor) for condition, factor in self.rules.boosts]

    @cached_property
    def _caps(self) -> shaping.Caps:
        caps = [(self.attributes[name], most) for name, most in self.rules.caps if name in self.attributes]
        with item_index(self.dataset) as index:
            return [(index.postings(attribute), most) for attribute, most in caps]

    @cached_property
    def _excluded(self) -> set[int]:
        return set(find_items(self.dataset, self.rules.excluded).values()) if self.rules.excluded else set()

    @cached_property
    def _pinned(self) -> list[int]:
        found = find_items(self.dataset, self.rules.pinned) if self.rules.pinned else {}
        return [found[one] for one in dict.fromkeys(self.rules.pinned) if one in found]

    @cached_property
    def _shown(self) -> list[Attribute]:
        names = self.attributes if "*" in self.rules.shown else self.rules.shown
        return [self.attributes.get(name, Attribute(name, "text")) for name in names]


def _among(entries: Iterable[Entry], wanted: Selection | None, barred: set[int]) -> Iterator[Entry]:
    """Each once. While the fit is made again they end early, and what a boost has read ahead is still listed."""
    seen = set(barred)
    with suppress(NoFit):
        for entry in entries:
            if entry.candidate not in seen and (wanted is None or entry.candidate in wanted):
                seen.add(entry.candidate)
                yield entry

"""A person's items: the stored list, with the live rules applied and a fallback behind it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

from django.utils.functional import cached_property

from recommendations.catalogue.listing import RuledListing
from recommendations.items.facts import FactCheck
from recommendations.items.history import Deed
from recommendations.items.reasons import Facts, because, described_like, explain, for_newcomer
from recommendations.reasons import Names, Reason, reason
from recommendations.record import Record
from recommendations.records import pairs
from scoring.arrivals import may_have_arrivals
from scoring.runs.packing import Entry
from socialrec.datasets.models import Dataset

if TYPE_CHECKING:
    from recommendations.items.fallback import LiveFallback
    from recommendations.items.live import LiveLists


class ItemListing(RuledListing):
    flag_names = RuledListing.flag_names | {
        "second_person": "Word the reasons for the person themselves: “you” and “your”."
    }
    people_evidence = ("friends", "neighbours", "backers")
    item_evidence = ("resembles", "source")
    serves_strangers = True

    _has: Mapping[int, set[int]] = {}
    _facts: Mapping[tuple[int, int], Facts] = {}
    _deeds: Mapping[Record, Mapping[int, Deed]] = {}

    def prepare(self, people: list[Record]) -> Mapping[int, set[int]]:
        super().prepare(people)
        self._people = people
        if self._is_live:
            self.last_event = self.last_event or self._live.last_event
            self._has = {one.pk: self._live.left_out(one) for one in people if not self._live.is_as_at_run(one)}
        # A run leaves out all that a person had by then.
        elif self.dataset.revision != self.run.revision:
            self._has = pairs(self.dataset, (p.pk for p in people), ("datasets_rating", "user_id", "item_id"))
        return self._has

    def left_out(self, person: Record) -> set[int]:
        return self._at_first_page.left_out(person)

    def check_evidence(self, shown: Mapping[Record, list[Entry]], friends: Mapping[int, set[int]]) -> None:
        if self._tells_deeds or any(entry.evidence.get("by_description") for rows in shown.values() for entry in rows):
            sources = {person: {_source(entry) for entry in entries} for person, entries in shown.items()}
            self._deeds = {
                person: self._live.deeds_with(person, items) for person, items in sources.items() if any(items)
            }
        rest = {person: [one for one in rows if _needs_facts(one)] for person, rows in shown.items()}
        self._facts = self._check.facts(rest, friends, self._has) if any(rest.values()) else {}

    def why_empty(self, person: Record) -> str:
        where = f" in “{category}”" if (category := self.filters.get("category")) else ""
        where += " that passes the filters" if self.filters.get("filter") else ""
        return (
            f"No item{where} is left for {person.name}. A list leaves out what they have, own or refused, hidden"
            " items, and those that all their raters dislike."
        )

    def explain(self, person: Record, entry: Entry, candidate: Record, names: Names) -> list[Reason]:
        second_person = bool(self.filters.get("second_person"))
        source = _source(entry)
        deed = self._deeds.get(person, {}).get(source)
        if kind := entry.evidence.get("by_description"):
            may_tell = (
                self._tells_history or source in self.filters.get("items", ()) or source in self._live.rated(person)
            )
            return [described_like(names.items([source]) if deed and may_tell else [], kind, bool(deed), second_person)]
        if basis := entry.evidence.get("basis"):
            return [for_newcomer(basis, second_person)]
        if entry.evidence.get("by_history"):
            if deed:
                return [self._because(deed, candidate, names)]
            return [reason("catalogue", "From the rest of the catalogue.") if source else because(candidate, None)]
        facts, has_ratings = self._facts[person.pk, entry.candidate], self._check.scale.kind == "ratings"
        # The fact check knows ratings, and nothing of how often someone took an item or of a history that is given.
        if self._tells_deeds and source and source not in self._live.rated(person):
            facts = replace(facts, resembles=None)
            if deed:
                rest = explain(facts, names, has_ratings, second_person) if facts.is_personal else []
                return [self._because(deed, candidate, names), *rest]
        return explain(facts, names, has_ratings, second_person)

    def ranked(self, person: Record, stored: Iterator[Entry]) -> Iterator[Entry]:
        if not self._is_live:
            yield from stored
        elif not self.filters.get("repeats"):
            yield from chain(self._at_first_page.opening(person), stored)
        else:
            live = self._at_first_page
            own = (Entry(item, 1, {"source": (item,), "by_history": True}) for item in live.had(person))
            # After a ranking, `own` adds the items that the run did not know, or knew as hidden.
            first, second = (live.opening(person), own) if live.has_learned_repeats else (own, live.opening(person))
            yield from chain(first, second, stored)
        left_out = self.left_out(person)
        profile = {} if self._at_first_page.had(person) else person.profile
        for entry in chain(self._at_first_page.further(person), self._fallback.entries(person, profile)):
            if entry.candidate not in left_out:
                yield entry

    def _because(self, deed: Deed, candidate: Record, names: Names) -> Reason:
        second_person = bool(self.filters.get("second_person"))
        sources = names.items([deed.item]) if self._tells_history or deed.item in self.filters.get("items", ()) else []
        if not sources:
            return reason("history", f"Goes with {'your' if second_person else 'their'} earlier choices.")
        if not self._tells_history:  # the caller gave the item, but not what a session did with it
            return because(candidate, sources[0], second_person=second_person)
        return because(candidate, sources[0], deed.type.verb, deed.times, second_person)

    @cached_property
    def _tells_deeds(self) -> bool:
        """Whether a history may hold more than ratings, or a reason speak of having an item again."""
        return bool(self.dataset.counts.get("events") or self.filters.get("repeats") or "items" in self.filters)

    @cached_property
    def _is_live(self) -> bool:
        """Whether the stored lists may be out of date, or not what is asked for."""
        if self._tells_deeds:
            return True
        has_new_ratings = self.dataset.versions.get("ratings", 0) != self.run.versions.get("ratings", 0)
        has_changes = has_new_ratings or may_have_arrivals(self.dataset, self.run)
        return "ranks_histories" in self.run.report and bool(has_changes or self.wanted)

    @cached_property
    def _live(self) -> "LiveLists":
        return self._live_lists(self.dataset)

    @cached_property
    def _at_first_page(self) -> "LiveLists":
        """A site reports what it showed, which must not shuffle the pages that follow."""
        has_new_events = self._live.last_event > self.last_event > 0
        if has_new_events or self.as_of.revision != self.dataset.revision:
            return self._live_lists(self.as_of, until=self.last_event)
        return self._live

    def _live_lists(self, as_of: Dataset, until: int = 0) -> "LiveLists":
        from recommendations.items.live import LiveLists  # brings scipy

        asked = self.filters, self._people, self.wanted
        return LiveLists(self.dataset, as_of, self.run, self._check.scale, *asked, until)

    @property
    def _tells_history(self) -> bool:
        return self.policy.sees_raters(explicit=False)

    @cached_property
    def _fallback(self) -> "LiveFallback":
        from recommendations.items.fallback import LiveFallback  # brings scipy, which most readings can do without

        return LiveFallback(self.as_of, self.run, self._at_first_page.options(), self.wanted)

    @cached_property
    def _check(self) -> FactCheck:
        return FactCheck(self.dataset, self.run)


def _source(entry: Entry) -> int:
    """The item of the person's history that does most for the entry, or 0."""
    evidence = entry.evidence
    has_source = evidence.get("by_history") or evidence.get("by_description")
    return evidence.get("source" if has_source else "resembles", (0,))[0]


def _needs_facts(entry: Entry) -> bool:
    evidence = entry.evidence
    return not (evidence.get("by_history") or evidence.get("by_description") or evidence.get("basis"))

"""Reads ranked lists. Pages, the API and the command line all come through here."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any

from django.utils.module_loading import import_string

from recommendations import records
from recommendations.listing import Listing
from recommendations.reasons import Names
from recommendations.records import Record, Records
from scoring.methods.registry import TASKS
from scoring.models import Run
from scoring.packing import Entry, Unpacker
from scoring.sql import among, select
from socialrec.datasets.models import Dataset

# By task: the list's name in addresses, and its listing.
LISTS = {
    "ties": ("friends", "recommendations.friends.listing.FriendListing"),
    "items": ("items", "recommendations.items.listing.ItemListing"),
    "matches": ("matches", "recommendations.matches.listing.MatchListing"),
}
LARGEST_DRAW = 2048

Chosen = list[tuple[Entry, Record]]


@dataclass(slots=True)
class Page:
    """Each row has `id`, `name`, `rank`, `score`, `fallback` and `reasons`, and the task's own details."""

    rows: list[dict[str, Any]]
    has_more: bool


@cache
def listing_class(task: str) -> type[Listing]:
    return import_string(LISTS[task][1])


class ListReader:
    def __init__(
        self, dataset: Dataset, run: Run, filters: Mapping[str, str] | None = None, listing: type[Listing] | None = None
    ) -> None:
        """`listing` reads the run in another way than its task's own."""
        self.dataset, self.run = dataset, run
        self.listing = (listing or listing_class(run.task))(dataset, run, filters or {})
        self._unpacker = Unpacker(run.layout)
        self._people, self._items = Records("users"), Records("items")
        self._lists_people = TASKS[run.task].candidates == "users"
        self._candidates = self._people if self._lists_people else self._items
        self._blocked: dict[int, set[int]] = {}

    def page(self, person: Record, limit: int = 10, offset: int = 0) -> Page:
        return self.pages([person], limit, offset)[0]

    def pages(self, people: list[Record], limit: int = 10, offset: int = 0) -> list[Page]:
        found = self.choose(people, offset + limit + 1)
        shown = [chosen[offset : offset + limit] for chosen in found]
        evidence = [entry.evidence for chosen in shown for entry, _ in chosen]
        self._people.load(_mentioned(evidence, self.listing.people_evidence))
        self._items.load(_mentioned(evidence, self.listing.item_evidence))
        return [
            Page(self._explain(person, chosen, offset), len(everything) > offset + limit)
            for person, chosen, everything in zip(people, shown, found, strict=True)
        ]

    def choose(self, people: list[Record], count: int) -> list[Chosen]:
        """Each person's first `count` candidates that pass every filter."""
        keys = [person.pk for person in people]
        self._blocked = records.blocked(self.dataset, keys)
        excluded = self.listing.prepare(people)
        sql = f"SELECT person_id, entries FROM scoring_rankedlist WHERE run_id = %s AND person_id IN {among(keys)}"
        stored = dict(select(sql, self.run.pk))
        streams = [self._unseen(person, stored.get(person.pk, b""), excluded) for person in people]
        found: list[Chosen] = [[] for _ in people]
        # Candidates are checked in bulk. Those whom a filter left short draw again, more each time.
        short, draw = list(range(len(people))), count
        while short:
            drawn = {index: list(islice(streams[index], draw)) for index in short}
            self._candidates.load(entry.candidate for entries in drawn.values() for entry in entries)
            for index, entries in drawn.items():
                found[index] += islice(self._allowed(people[index], entries), count - len(found[index]))
            short = [index for index in short if len(found[index]) < count and len(drawn[index]) == draw]
            draw = min(2 * draw, LARGEST_DRAW)
        return found

    def _unseen(self, person: Record, packed: bytes, excluded: Mapping[int, set[int]]) -> Iterator[Entry]:
        seen = set(excluded.get(person.pk, ()))
        if self._lists_people:
            seen |= self._blocked[person.pk] | {person.pk}
        for entry in self.listing.entries(person, self._unpacker.entries(packed)):
            if entry.candidate not in seen:
                seen.add(entry.candidate)
                yield entry

    def _allowed(self, person: Record, entries: list[Entry]) -> Iterator[tuple[Entry, Record]]:
        for entry in entries:
            candidate = self._candidates[entry.candidate]
            if candidate and candidate.available and self.listing.allows(person, entry, candidate):
                yield entry, candidate

    def _explain(self, person: Record, chosen: Chosen, offset: int) -> list[dict[str, Any]]:
        names = Names(self._people, self._items, self._blocked[person.pk], self.dataset.reasons_name_people)
        return [
            {
                "id": candidate.id,
                "name": candidate.name,
                "rank": rank,
                "score": entry.score,
                "fallback": entry.fallback,
                **self.listing.details(person, entry, candidate),
                "reasons": self.listing.reasons(person, entry, candidate, names),
            }
            for rank, (entry, candidate) in enumerate(chosen, offset + 1)
        ]


def _mentioned(evidence: list[Mapping[str, Any]], names: tuple[str, ...]) -> Iterator[int]:
    return (key for one in evidence for name in names if name in one for key in one[name] if key)

"""Reads ranked lists. Pages, the API and the command line all come through here."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any

from django.utils.module_loading import import_string

from recommendations import records
from recommendations.cursors import Cursor
from recommendations.listing import Listing
from recommendations.reasons import Names
from recommendations.record import Record
from recommendations.records import Records
from recommendations.viewers import Viewer, Viewers
from scoring.methods.registry import TASKS
from scoring.models import Run
from scoring.runs.current import NoFit, current_run
from scoring.runs.packing import Entry, Unpacker
from socialrec.accounts.models import Role
from socialrec.accounts.policy import Policy
from socialrec.datasets.models import Dataset

# By task: the list's name in addresses, and its listing.
LISTS = {
    "ties": ("friends", "recommendations.friends.listing.FriendListing"),
    "items": ("items", "recommendations.items.listing.ItemListing"),
    "matches": ("matches", "recommendations.matches.listing.MatchListing"),
    "suggestions": ("suggestions", "recommendations.suggestions.listing.SuggestionListing"),
    "feed": ("feed", "recommendations.feed.listing.FeedListing"),
}
LARGEST_DRAW = 2048

Chosen = list[tuple[Entry, Record]]


@dataclass(slots=True)
class Page:
    """Each row has `id`, `name`, `rank`, `score`, `fallback` and `reasons`, and the task's own details."""

    rows: list[dict[str, Any]]
    has_more: bool
    cursor: Cursor | None = None  # at the last row
    why_empty: str = ""


@cache
def listing_class(task: str) -> type[Listing]:
    return import_string(LISTS[task][1])


def stand_in_run(dataset: Dataset, task: str, method: str | None = None) -> Run | None:
    """The run of the listing's `stand_in`, if the list is to be read from that."""
    other = listing_class(task).stand_in
    return current_run(dataset, other, method) if other and not current_run(dataset, task, method) else None


class ListReader:
    """Serves one reading, since its listing keeps what it has read of those people."""

    def __init__(
        self,
        dataset: Dataset,
        run: Run,
        filters: Mapping[str, Any] | None = None,
        listing: type[Listing] | None = None,
        role: Role = Role.READER,
        after: Cursor | None = None,
        task: str | None = None,
    ) -> None:
        """`listing` reads the run in another way than its task's own. With `after`, lists begin past that row.

        `task` is that of the list, where the run may be a stand-in.
        """
        task = task or run.task
        self.dataset, self.run, self._after = dataset, run, after
        as_of = _at_revision(dataset, after.revision) if after else dataset
        self.listing = (listing or listing_class(task))(Policy(dataset, role), run, filters or {}, as_of)
        self.listing.last_event = after.last_event if after else 0
        self._unpacker = _unpacker(tuple(map(tuple, run.layout)))
        self._people, self._items = Records("users", dataset), Records("items", dataset)
        kind = TASKS[task].candidates or ""
        self._lists_people = kind == "users"
        known = {"users": self._people, "items": self._items}
        self._candidates = known[kind] if kind in known else Records(kind)
        self._all_viewers = Viewers(dataset, run.pk, with_links=bool(self.listing.people_evidence))
        self._viewers: dict[int, Viewer] = {}
        # For each person, the candidates drawn so far, shown or not, with their places from 1.
        self._drawn: dict[int, dict[int, int]] = {}

    def find(self, ids: list[str]) -> dict[str, Record]:
        """As `records.find_people`, and it spares their lists a query."""
        found = self._all_viewers.by_id(ids)
        self._viewers |= {viewer.record.pk: viewer for viewer in found}
        return {viewer.record.id: viewer.record for viewer in found}

    def page(self, person: Record, limit: int = 10, offset: int = 0) -> Page:
        return self.pages([person], limit, offset)[0]

    def pages(self, people: list[Record], limit: int = 10, offset: int = 0) -> list[Page]:
        found = self.choose(people, offset + limit + 1)
        shown = {person: chosen[offset : offset + limit] for person, chosen in zip(people, found, strict=True)}
        friends = self._prepare_reasons({person: [entry for entry, _ in shown[person]] for person in people})
        above = offset + (self._after.rank if self._after else 0)
        return [
            self._page(person, shown[person], above, friends[person.pk], len(chosen) > offset + limit)
            for person, chosen in zip(people, found, strict=True)
        ]

    def choose(self, people: list[Record], count: int, with_evidence: bool = True) -> list[Chosen]:
        """Each person's first `count` candidates that pass every filter."""
        self._read_viewers(people)
        excluded = self.listing.prepare(people)
        unpack = self._unpacker.entries if with_evidence else self._unpacker.bare_entries
        streams = [self._unseen(person, unpack(self._viewers[person.pk].packed), excluded) for person in people]
        found: list[Chosen] = [[] for _ in people]
        # Candidates are checked in bulk. Those whom a filter left short draw again, more each time.
        short, draw = list(range(len(people))), count
        while short:
            drawn = {index: list(islice(streams[index], draw)) for index in short}
            self._candidates.load([entry.candidate for entries in drawn.values() for entry in entries])
            for index, entries in drawn.items():
                found[index] += islice(self._allowed(people[index], entries), count - len(found[index]))
            short = [index for index in short if len(found[index]) < count and len(drawn[index]) == draw]
            draw = min(2 * draw, LARGEST_DRAW)
        return found

    def _read_viewers(self, people: list[Record]) -> None:
        if unread := {person.pk: Viewer.unknown(person) for person in people if person.pk not in self._viewers}:
            self._viewers |= unread | {viewer.record.pk: viewer for viewer in self._all_viewers.by_key(unread)}

    def _unseen(self, person: Record, stored: Iterator[Entry], excluded: Mapping[int, set[int]]) -> Iterator[Entry]:
        barred = excluded.get(person.pk, set())
        if self._lists_people:
            barred = barred | self._viewers[person.pk].blocked | {person.pk}
        entries = self._distinct(person, self.listing.entries(person, stored))
        if self._after:
            entries = self._after.resume(entries)
        return (entry for entry in entries if entry.candidate not in barred) if barred else entries

    def _distinct(self, person: Record, entries: Iterable[Entry]) -> Iterator[Entry]:
        drawn = self._drawn[person.pk] = {}
        # While the fit is made again, a list ends where it would need the fit: at its fallback.
        with suppress(NoFit):
            for entry in entries:
                if entry.candidate not in drawn:
                    drawn[entry.candidate] = len(drawn) + 1
                    yield entry

    def _allowed(self, person: Record, entries: list[Entry]) -> Iterator[tuple[Entry, Record]]:
        for entry in entries:
            candidate = self._candidates[entry.candidate]
            if candidate and candidate.available and self.listing.allows(person, entry, candidate):
                yield entry, candidate

    def _prepare_reasons(self, shown: dict[Record, list[Entry]]) -> Mapping[int, set[int]]:
        """Returns each person's friends, if any reason speaks of people."""
        evidence = [entry.evidence for entries in shown.values() for entry in entries]
        if items := _mentioned(evidence, self.listing.item_evidence):
            self._items.load(items)
        friends: dict[int, set[int]] = {person.pk: set() for person in shown}
        if people := _mentioned(evidence, self.listing.people_evidence):
            friends = records.friends_from(self.dataset, {key: self._viewers[key].linked for key in friends})
            # A reason names only friends.
            self._people.load(people & set().union(*friends.values()))
        self.listing.prepare_reasons(shown, friends)
        return friends

    def _page(self, person: Record, chosen: Chosen, above: int, friends: set[int], has_more: bool) -> Page:
        if not chosen:
            return Page([], has_more, why_empty="" if above else self.listing.why_empty(person))
        nameable = friends - self._viewers[person.pk].blocked
        names = Names(self._people, self._items, nameable, self.listing.policy.may_name)
        last, _ = chosen[-1]
        drawn = self._drawn[person.pk][last.candidate]
        revision, last_event = self.listing.as_of.revision, self.listing.last_event
        cursor = Cursor(revision, above + len(chosen), drawn, last.candidate, last.score, last_event)
        return Page(self._explain(person, chosen, above, names), has_more, cursor)

    def _explain(self, person: Record, chosen: Chosen, above: int, names: Names) -> list[dict[str, Any]]:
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
            for rank, (entry, candidate) in enumerate(chosen, above + 1)
        ]


@cache
def _unpacker(layout: tuple[tuple[Any, ...], ...]) -> Unpacker:
    return Unpacker(list(map(list, layout)))


def _at_revision(dataset: Dataset, revision: int) -> Dataset:
    """The dataset without the rows that were added later. It is only for reading."""
    earlier = copy(dataset)
    earlier.revision = min(revision, dataset.revision)
    return earlier


def _mentioned(evidence: list[Mapping[str, Any]], names: tuple[str, ...]) -> set[int]:
    return {key for name in names for one in evidence for key in one.get(name, ()) if key}

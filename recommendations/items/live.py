"""Lists for histories as they are now. A stored list serves only while its person's history is the run's."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np
from django.utils.functional import cached_property

from recommendations.items.fallback import Wanted
from recommendations.items.history import LIKE, Deed, EventReader, has_settings_of, rated, today
from recommendations.record import Record
from scoring.arrivals import fit_with_arrivals
from scoring.methods.fit import Fit
from scoring.methods.items.base import HistoryRanker, ListOptions
from scoring.methods.items.events.histories import SIGNS, Events, Histories, Purpose
from scoring.methods.items.events.popularity import Popularity
from scoring.methods.items.scale import Scale
from scoring.methods.lists import Lists
from scoring.models import Run
from scoring.runs.current import fitted, has_fit
from scoring.runs.packing import Entry
from socialrec.datasets.event_types import EventType
from socialrec.datasets.models import Dataset

DEPTH = 100  # entries worked out for a history. The stored list and the fallback follow them. Bound
FIRST_UNPACKED = 16  # a page of the usual size, and a few that a filter drops. Convention
FURTHEST = 10_000  # places of a method's own ranking, among which a filter seeks. Bound
# Once the log has grown by this share, popularity has moved enough to put stored lists aside. Convention
DRIFT = 0.01
MOST_NEW_EVENTS = 50_000  # read in one request, to bring popularity up to date. Bound
# Popularity is brought up to date after so many seconds, or sooner if the log has grown by this share. Convention
CATCH_UP_SECONDS, NOTICEABLE = 2, 0.0005
STEP = 1 / 86_400  # days between the items of a history that is given as a list


@dataclass
class Present:
    """One process's popularity for one run."""

    last_event: int
    popularity: Popularity | None = None
    version: int = -1  # of the events
    size: int = 0  # of the log
    due: float = 0
    new_events: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)


@lru_cache(maxsize=16)
def _present(file: str, last_event: int) -> Present:
    return Present(last_event)


class LiveLists:
    """For the people of one request. `filters` may add a `session`'s events, or `items` by primary key, to each."""

    def __init__(
        self,
        dataset: Dataset,
        as_of: Dataset,
        run: Run,
        scale: Scale,
        filters: Mapping[str, Any],
        people: list[Record],
        wanted: Wanted | None,
        until: int = 0,
    ) -> None:
        """Histories are those of `as_of`, and end at `until` if that is the primary key of an event."""
        self.dataset, self.as_of, self.run, self.scale, self.filters = dataset, as_of, run, scale, filters
        self._wanted, self._reader = wanted, EventReader(as_of, run, until)
        self._rows = {person: row for row, person in enumerate(people)}
        self._is_visit = "items" in filters or "session" in filters
        ids = [person.id for person in people if person.id] if dataset.counts.get("events") else []
        self._logged = self._reader.of_people(ids) if ids else {}
        self._latest = {one: max(deed.last_event for deed in deeds) for one, deeds in self._logged.items()}

    @property
    def last_event(self) -> int:
        """In these histories. It is never 0, which as `until` would set no end."""
        return max(self._latest.values(), default=1)

    def is_as_at_run(self, person: Record) -> bool:
        """Whether the stored list plainly still holds. Telling so takes no arithmetic, and most reads end here."""
        return self._is_plain and self._latest.get(person.id, 0) <= self.run.report.get("last_event", 0)

    def left_out(self, person: Record) -> set[int]:
        own = self._of(person)
        return set(own.item[own.is_refused | (own.is_had & (not self.filters.get("repeats")))].tolist())

    def had(self, person: Record) -> list[int]:
        """The most taken first, and of those the latest."""
        own = self._of(person)
        own = own.take(np.lexsort((-own.day, -own.strength)))
        return own.item[own.is_had].tolist()

    def rated(self, person: Record) -> set[int]:
        return self._rated_items.get(person.pk, set())

    def deeds_with(self, person: Record, items: set[int]) -> dict[int, Deed]:
        """With each item the weightiest, unless the person has since refused it."""
        times: dict[int, dict[EventType, int]] = defaultdict(Counter)
        doubtful = set()
        for deed in self._deeds[self._rows[person]]:
            if deed.item in items and deed.type.meaning == "negative":
                doubtful.add(deed.item)
            elif deed.item in items and deed.type.weight * deed.times > 0:
                times[deed.item][deed.type] += deed.times
        if doubtful:
            own = self._of(person)
            items = items.difference(own.item[own.is_refused].tolist())
        found = {}
        for item in items & times.keys():
            kind, count = max(
                times[item].items(), key=lambda one: (one[0].meaning == "positive", one[0].weight * one[1])
            )
            found[item] = Deed(item, kind, count, 0)
        return found

    @property
    def has_learned_repeats(self) -> bool:
        return "history_events" in self.run.report and self._reacts

    def opening(self, person: Record) -> Iterator[Entry]:
        """What goes ahead of the stored list. Nothing, if that is still right."""
        if not self.is_as_at_run(person) and self._reacts and (lists := self._ranked):
            start, end = np.searchsorted(lists.user, [self._rows[person], self._rows[person] + 1])
            yield from self._entries(lists, np.arange(start, end))

    def further(self, person: Record) -> Iterator[Entry]:
        """The wanted items that a method which ranks no histories would have put after the stored list."""
        if self._wanted and "ranks_histories" not in self.run.report:
            users = self.fit.users.positions([person.pk])
            if users[0] >= 0:
                lists = self.fit.method.rank(users, FURTHEST)
                yield from self._entries(lists, np.flatnonzero(self._wanted(self.fit.items.keys(lists.candidate))))

    def options(self, purpose: Purpose = "new") -> ListOptions:
        wanted = self._wanted(self.fit.items.by_position) if self._wanted else None
        return ListOptions(purpose, self._present.popularity if "history_events" in self.run.report else None, wanted)

    @cached_property
    def fit(self) -> Fit:
        return fit_with_arrivals(self.dataset, self.run)

    @cached_property
    def _reacts(self) -> bool:
        return "ranks_histories" in self.run.report and has_fit(self.run)

    @cached_property
    def _is_plain(self) -> bool:
        """Nothing is asked for, and nothing has changed, but by posted events."""
        is_current = self.as_of.revision == self.run.revision and has_settings_of(self.dataset, self.run)
        return is_current and not self._needs_ranking

    @cached_property
    def _needs_ranking(self) -> bool:
        """Even for a history that is the run's."""
        return bool(self._is_visit or self.filters.get("repeats") or self._wanted or self._has_drifted)

    @cached_property
    def _ratings(self) -> dict[int, list[Deed]]:
        has_ratings = self.dataset.counts.get("ratings")
        return rated(self.as_of, [person.pk for person in self._rows], self.scale) if has_ratings else {}

    @cached_property
    def _rated_items(self) -> dict[int, set[int]]:
        return {person: {deed.item for deed in deeds} for person, deeds in self._ratings.items()}

    @cached_property
    def _deeds(self) -> list[list[Deed]]:
        filters = self.filters
        added = self._reader.of_session(filters["session"]) if filters.get("session") else []
        added += [Deed(item, LIKE, 1, today() + STEP * place) for place, item in enumerate(filters.get("items", ()))]
        return [self._logged.get(person.id, []) + self._ratings.get(person.pk, []) + added for person in self._rows]

    @cached_property
    def _histories(self) -> Histories:
        """By primary key."""
        return Histories.of(_events(self._deeds))

    @cached_property
    def _ranked(self) -> Lists | None:
        """For those whose stored list will not do. The owners are rows."""
        fit = self.fit
        method: HistoryRanker = fit.method
        histories = self._histories.with_items(fit.items.positions(self._histories.item))
        users = fit.users.positions([person.pk for person in self._rows])
        has_arrivals = fit is not fitted(self.run)
        ranks_all = self._needs_ranking or has_arrivals
        rows = np.arange(len(users)) if ranks_all else np.flatnonzero(method.histories_differ(histories, users))
        if not len(rows):
            return None
        is_visitor = self._is_visit and not any(person.id for person in self._rows)
        purpose: Purpose = "repeats" if self.filters.get("repeats") else "visit" if is_visitor else "new"
        lists = method.rank_histories(histories.of_owners(rows), users[rows], DEPTH, self.options(purpose))
        return replace(lists, user=rows[lists.user])

    def _entries(self, lists: Lists, rows: np.ndarray) -> Iterator[Entry]:
        """Most readers stop within the first few, so the rest are unpacked only when they are reached."""
        for some in (rows[:FIRST_UNPACKED], rows[FIRST_UNPACKED:]):
            yield from self._unpacked(lists.take(some))

    def _unpacked(self, lists: Lists) -> Iterator[Entry]:
        fit = self.fit
        evidence = {
            **{name: values.tolist() for name, values in lists.numbers.items()},
            **{name: fit.users.keys(positions).tolist() for name, positions in lists.people.items()},
            **{name: fit.items.keys(positions).tolist() for name, positions in lists.items.items()},
        }
        for item, score, *values in zip(
            fit.items.keys(lists.candidate).tolist(), lists.score.tolist(), *evidence.values(), strict=True
        ):
            yield Entry(item, score, dict(zip(evidence, values, strict=True)))

    @property
    def _has_drifted(self) -> bool:
        report = self.run.report
        return report.get("lists_by_history") and self._present.new_events > DRIFT * report["history_events"]

    @cached_property
    def _present(self) -> Present:
        present = _present(self.run.file.name, self.run.report["last_event"])
        version, size = self.dataset.versions.get("events", 0), self.dataset.counts.get("events", 0)
        is_due = time.monotonic() > present.due or abs(size - present.size) > NOTICEABLE * size
        # Whoever finds another thread at it goes on with popularity as it was a moment ago.
        if version > present.version and is_due and self._reacts and present.lock.acquire(blocking=False):
            try:
                self._catch_up(present)
                present.version, present.size, present.due = version, size, time.monotonic() + CATCH_UP_SECONDS
            finally:
                present.lock.release()
        return present

    def _catch_up(self, present: Present) -> None:
        fit = fitted(self.run)
        present.last_event, deeds = EventReader(self.dataset, self.run).after(present.last_event, MOST_NEW_EVENTS)
        if deeds:
            events = _events([deeds])
            events = events._replace(item=fit.items.positions(events.item))
            present.popularity = fit.method.popularity_after(present.popularity, events)
            present.new_events += len(deeds)

    def _of(self, person: Record) -> Histories:
        row = self._rows[person]
        return self._histories.take(slice(*np.searchsorted(self._histories.owner, [row, row + 1])))


def _events(by_owner: list[list[Deed]]) -> Events:
    rows = [
        (owner, deed.item, SIGNS[deed.type.meaning], deed.type.weight, deed.times, deed.day)
        for owner, deeds in enumerate(by_owner)
        for deed in deeds
    ]
    owner, item, sign, weight, count, day = np.array(rows, float).reshape(-1, 6).T
    return Events(owner.astype(np.int32), item.astype(np.int32), sign, weight, count, day)

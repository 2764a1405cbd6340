"""Lists for histories as they are now. A stored list serves only while its person's history is the run's."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from recommendations.items.history import LIKE, Deed, EventReader, rated, today
from recommendations.record import Record
from scoring.methods.items.base import HistoryRanker
from scoring.methods.items.events.histories import SIGNS, Events, Histories, Purpose
from scoring.methods.items.events.popularity import Popularity
from scoring.methods.items.scale import Scale
from scoring.models import Run
from scoring.runs.current import fitted, has_fit
from scoring.runs.packing import Entry
from socialrec.datasets.models import Dataset

DEPTH = 100  # entries worked out for a history. The stored list and the fallback follow them. Bound
# Once the log has grown by this share, popularity has moved enough to put stored lists aside. Convention
DRIFT = 0.01
MOST_NEW_EVENTS = 50_000  # read in one request, to bring popularity up to date. Bound
STEP = 1 / 86_400  # days between the items of a history that is given as a list


@dataclass
class Present:
    """One process's popularity for one run."""

    last_event: int
    popularity: Popularity | None = None
    version: int = -1  # of the events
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
        until: int = 0,
    ) -> None:
        """Histories are those of `as_of`, and end at `until` if that is the primary key of an event."""
        self.dataset, self.run, self.filters = dataset, run, filters
        reader = EventReader(as_of, until)
        self._rows = {person: row for row, person in enumerate(people)}
        self._is_visit = "items" in filters or "session" in filters
        logged = reader.of_people([person.id for person in people if person.id])
        ratings = rated(as_of, [person.pk for person in people], scale) if dataset.counts.get("ratings") else {}
        added = reader.of_session(filters["session"]) if filters.get("session") else []
        added += [Deed(item, LIKE, 1, today() + STEP * place) for place, item in enumerate(filters.get("items", ()))]
        self._ratings = ratings
        self._deeds = [logged.get(person.id, []) + ratings.get(person.pk, []) + added for person in people]
        self._histories = Histories.of(_events(self._deeds))  # by primary key

    def left_out(self, person: Record) -> set[int]:
        own = self._of(person)
        return set(own.item[own.is_refused | (own.is_had & (not self.filters.get("repeats")))].tolist())

    def had(self, person: Record) -> list[int]:
        """The most taken first, and of those the latest."""
        own = self._of(person)
        own = own.take(np.lexsort((-own.day, -own.strength)))
        return own.item[own.is_had].tolist()

    def rated(self, person: Record) -> set[int]:
        return {deed.item for deed in self._ratings.get(person.pk, [])}

    def deed_with(self, person: Record, item: int) -> Deed | None:
        """The weightiest, unless the person has since refused the item."""
        own = self._of(person)
        if not own.strength[own.item == item].any():
            return None
        times: dict[Any, int] = defaultdict(int)
        for deed in self._deeds[self._rows[person]]:
            if deed.item == item and deed.type.meaning != "negative":
                times[deed.type] += deed.times
        kind = max(times, key=lambda kind: (kind.meaning == "positive", kind.weight * times[kind]))
        return Deed(item, kind, times[kind], 0)

    @cached_property
    def reacts(self) -> bool:
        """Whether the run can rank for a history."""
        return "history_events" in self.run.report and has_fit(self.run)

    def opening(self, person: Record) -> Iterator[Entry]:
        """What goes ahead of the stored list. Nothing, if that is still right."""
        return self._entries(*self._ranked.get(self._rows[person], ((), (), (), ())), fallback=False)

    def popular(self) -> Iterator[Entry]:
        """For an empty history."""
        return self._entries(*self._for_nobody, fallback=True)

    @cached_property
    def _ranked(self) -> dict[int, tuple[list[Any], ...]]:
        fit, histories = fitted(self.run), self._histories
        by_position = histories.with_items(fit.items.positions(histories.item))
        users = fit.users.positions([person.pk for person in self._rows])
        is_due = np.bincount(by_position.owner, minlength=len(users)) > 0
        if not (self._is_visit or self.filters.get("repeats") or self.filters.get("category") or self._has_drifted):
            is_due &= self._may_have_changed and fit.method.histories_differ(by_position, users)
        rows = np.flatnonzero(is_due)
        return (
            dict(zip(rows.tolist(), self._rank(by_position.of_owners(rows), users[rows]), strict=True))
            if len(rows)
            else {}
        )

    @cached_property
    def _for_nobody(self) -> tuple[list[Any], ...]:
        return self._rank(self._histories.take(np.zeros(0, int)), np.array([-1]), is_empty=True)[0]

    def _rank(self, histories: Histories, users: np.ndarray, is_empty: bool = False) -> list[tuple[list[Any], ...]]:
        fit = fitted(self.run)
        method: HistoryRanker = fit.method
        is_visitor = self._is_visit and not is_empty and not any(person.id for person in self._rows)
        purpose: Purpose = "repeats" if self.filters.get("repeats") else "visit" if is_visitor else "new"
        wanted = method.feedback.categories.mask(category) if (category := self.filters.get("category")) else None
        lists = method.rank_histories(histories, users, DEPTH, purpose, self._present.popularity, wanted)
        ratings = lists.numbers.get("rating", np.full(len(lists.user), None))
        columns = fit.items.keys(lists.candidate), lists.score, fit.items.keys(lists.items["source"][:, 0]), ratings
        bounds = np.searchsorted(lists.user, np.arange(len(users) + 1)).tolist()
        return [tuple(column[start:end].tolist() for column in columns) for start, end in pairwise(bounds)]

    @staticmethod
    def _entries(*columns: Any, fallback: bool) -> Iterator[Entry]:
        for item, score, source, rating in zip(*columns, strict=True):
            yield Entry(item, score, {"source": (source,), "rating": rating, "by_history": True}, fallback)

    @property
    def _may_have_changed(self) -> bool:
        return self.run.is_stale(self.dataset)

    @property
    def _has_drifted(self) -> bool:
        report = self.run.report
        return report["lists_by_history"] and self._present.new_events > DRIFT * report["history_events"]

    @cached_property
    def _present(self) -> Present:
        present = _present(self.run.file.name, self.run.report["last_event"])
        version = self.dataset.versions.get("events", 0)
        # Whoever finds another thread at it goes on with popularity as it was a moment ago.
        if version > present.version and present.lock.acquire(blocking=False):
            try:
                self._catch_up(present)
                present.version = version
            finally:
                present.lock.release()
        return present

    def _catch_up(self, present: Present) -> None:
        fit = fitted(self.run)
        present.last_event, deeds = EventReader(self.dataset).after(present.last_event, MOST_NEW_EVENTS)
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

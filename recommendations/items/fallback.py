"""Items found at the moment of asking: for newcomers, and to fill a list that the filters have left short."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

import numpy as np

from recommendations.records import Record, pairs
from scoring.methods.items.base import ItemMethod
from scoring.methods.items.feedback import MIDDLE
from scoring.methods.items.suggestions import liked_by, likely_after
from scoring.models import Run
from scoring.packing import Entry
from scoring.runs import fitted
from scoring.sql import select
from socialrec.datasets.models import Dataset, Item

# So many items like their first ratings go ahead of what the run found for someone through their friends.
OPENING = 20
FIRST_CHUNK = 32
LINKS = (
    ("datasets_friendship", "user_id", "friend_id"),
    ("datasets_friendship", "friend_id", "user_id"),
    ("datasets_follow", "user_id", "friend_id"),
)


class Fallback:
    def __init__(self, dataset: Dataset, run: Run, category: str) -> None:
        self.dataset, self.run, self.category = dataset, run, category
        self.fit = fitted(run)
        self.method: ItemMethod = self.fit.method
        self.feedback = self.method.feedback

    def had_no_ratings(self, person: Record) -> bool:
        user, starts = self.fit.users.positions(person.pk), self.feedback.grades.indptr
        return bool(user < 0 or starts[user] == starts[user + 1])

    def opening(self, person: Record) -> Iterator[Entry]:
        return islice(self._similar(person, self._ratings(person)), OPENING)

    def rest(self, person: Record) -> Iterator[Entry]:
        """Items like the person's own, then their circle's, then the popular, then those newer than the run."""
        ratings = self._ratings(person)
        for part in (self._similar(person, ratings), self._circle(person), self._popular(person), self._new(person)):
            yield from (entry for entry in part if entry.candidate not in ratings)

    def _similar(self, person: Record, ratings: dict[int, float | None]) -> Iterator[Entry]:
        items, grades = self.fit.items.positions(list(ratings)), np.array(list(ratings.values()), float)
        grades = np.nan_to_num(self.feedback.scale.grade(grades), nan=1) if self.feedback.scale else np.ones(len(items))
        best = np.lexsort((items, -grades))
        sources = items[best][((grades >= MIDDLE) & (items >= 0))[best]]
        if len(sources):
            found = likely_after(self.feedback, sources)
            for row, entry in self._entries(person, found.item):
                entry.score = float(found.score[row])
                entry.evidence = {**entry.evidence, "resembles": (int(self.fit.items.keys(found.source[row])),)}
                yield entry

    def _circle(self, person: Record) -> Iterator[Entry]:
        friends = np.sort(self.fit.users.positions(list(pairs(self.dataset, [person.pk], *LINKS)[person.pk])))
        if (friends >= 0).any():
            found = liked_by(self.feedback, friends[friends >= 0])
            for row, entry in self._entries(person, found.item):
                named = (int(self.fit.users.keys(found.source[row])),)
                entry.evidence = {**entry.evidence, "friends": named, "friend_count": int(found.sources[row])}
                yield entry

    def _popular(self, person: Record) -> Iterator[Entry]:
        items = self.method.most_popular
        for row, entry in self._entries(person, items):
            entry.evidence = {**entry.evidence, "raters": int(self.feedback.popularity[items[row]])}
            yield entry

    def _new(self, person: Record) -> Iterator[Entry]:
        """Items that the run did not know, or not in this category."""
        if self.dataset.revision != self.run.revision:
            listed = Item.objects.of(self.dataset).filter(category__contains=self.category).order_by("key")
            keys = np.array(listed.values_list("pk", flat=True), int)
            for rows in _chunks(len(keys)):
                yield from filter(None, self._rated(person, keys[rows]))

    def _entries(self, person: Record, items: np.ndarray) -> Iterator[tuple[int, Entry]]:
        """For those of `items` that may be shown, each one's row and entry."""
        for rows in _chunks(len(items)):
            rows = rows[self._wanted[items[rows]]] if self.category else rows
            rated = zip(rows.tolist(), self._rated(person, self.fit.items.keys(items[rows])), strict=True)
            yield from ((row, entry) for row, entry in rated if entry)

    def _rated(self, person: Record, keys: np.ndarray) -> Iterator[Entry | None]:
        """None for an item that is predicted in the lowest quarter of the scale."""
        if self.feedback.scale is None:
            return (Entry(key, 0.0, {}, fallback=True) for key in keys.tolist())
        grades = self.method.grade(self.fit.users.positions([person.pk] * len(keys)), self.fit.items.positions(keys))
        return (
            Entry(key, 0.0, {"rating": rating}, fallback=True) if grade >= self.feedback.scale.lowest_shown else None
            for key, grade, rating in zip(
                keys.tolist(), grades, self.feedback.scale.rating(grades).tolist(), strict=True
            )
        )

    def _ratings(self, person: Record) -> dict[int, float | None]:
        sql = "SELECT item_id, rating FROM datasets_rating WHERE dataset_id = %s AND user_id = %s AND revision <= %s"
        return dict(select(sql, self.dataset.pk, person.pk, self.dataset.revision))

    @cached_property
    def _wanted(self) -> np.ndarray:
        return self.feedback.categories.mask(self.category)


def _chunks(count: int) -> Iterator[np.ndarray]:
    """The numbers below `count` in growing runs, so that a list is worked out only as far as it is read."""
    start = 0
    while start < count:
        stop = min(2 * start + FIRST_CHUNK, count)
        yield np.arange(start, stop)
        start = stop

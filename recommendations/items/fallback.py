"""The fallback of an items run, fed with a person's rows as they are now."""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from recommendations.record import Record
from recommendations.records import friends
from scoring.methods.items.base import ItemMethod
from scoring.methods.items.fallback import Fallback, Offer
from scoring.models import Run
from scoring.runs.current import fitted
from scoring.runs.packing import Entry
from scoring.sql import select
from socialrec.datasets.models import Dataset, Item

# So many items like their first ratings go ahead of what the run found for someone through their friends.
OPENING = 20


class LiveFallback:
    def __init__(self, dataset: Dataset, run: Run, category: str, chosen: Callable[[Record], list[int]]) -> None:
        """`chosen` gives the items that a person has other than by a rating."""
        self._chosen = chosen
        self.dataset, self.run, self.category = dataset, run, category
        self.fit = fitted(run)
        self.method: ItemMethod = self.fit.method
        self.feedback = self.method.feedback
        self._wanted = self.feedback.categories.mask(category) if category else None

    def had_no_ratings(self, person: Record) -> bool:
        user, starts = self._position(person), self.feedback.ratings.indptr
        return bool(user < 0 or starts[user] == starts[user + 1])

    def opening(self, person: Record) -> Iterator[Entry]:
        keys, ratings = self._ratings(person)
        fallback = Fallback(self.method, self._position(person), self._wanted)
        offers = fallback.similar(self.fit.items.positions(keys), ratings)
        return map(self._entry, islice((offer for offer in offers if not offer.is_poor), OPENING))

    def rest(self, person: Record) -> Iterator[Entry]:
        """The method's offers, with the items that are newer than the run ahead of the poor ones."""
        keys, ratings = self._ratings(person)
        own = set(keys)
        return (entry for entry in self._rest(person, keys, ratings) if entry.candidate not in own)

    def _rest(self, person: Record, keys: list[int], ratings: np.ndarray) -> Iterator[Entry]:
        def circle() -> np.ndarray:
            return self.fit.users.positions(list(friends(self.dataset, [person.pk])[person.pk]))

        fallback, new = Fallback(self.method, self._position(person), self._wanted), self._new(person)
        for offer in fallback.offers(self.fit.items.positions(keys), ratings, circle):
            if offer.is_poor:
                yield from new
            yield self._entry(offer)
        yield from new

    def _new(self, person: Record) -> Iterator[Entry]:
        """Items that the run did not know, or not in this category."""
        if self.dataset.revision == self.run.revision:
            return
        listed = Item.objects.of(self.dataset).filter(category__contains=self.category).order_by("key")
        keys = np.array(listed.values_list("pk", flat=True), int)
        items, fallback = self.fit.items.positions(keys), Fallback(self.method, self._position(person))
        if self._wanted is not None:
            known = items[items >= 0]
            yield from map(self._entry, fallback.rated(known[~self._wanted[known]]))
        unknown = next(fallback.rated(np.array([-1])))
        for key in keys[items < 0].tolist():
            yield Entry(key, 0.0, {"rating": unknown.rating}, fallback=True)

    def _entry(self, offer: Offer) -> Entry:
        evidence: dict[str, object] = {"rating": offer.rating, "raters": int(self.feedback.popularity[offer.item])}
        if offer.resembles >= 0:
            evidence["resembles"] = (int(self.fit.items.keys(offer.resembles)),)
        if offer.friend >= 0:
            evidence["friends"] = (int(self.fit.users.keys(offer.friend)),)
        return Entry(int(self.fit.items.keys(offer.item)), offer.score, evidence, fallback=True)

    def _position(self, person: Record) -> int:
        return int(self.fit.users.positions(person.pk))

    def _ratings(self, person: Record) -> tuple[list[int], np.ndarray]:
        sql = "SELECT item_id, rating FROM datasets_rating WHERE dataset_id = %s AND user_id = %s AND revision <= %s"
        found = dict.fromkeys(self._chosen(person)) | dict(
            select(sql, self.dataset.pk, person.pk, self.dataset.revision)
        )
        return list(found), np.array(list(found.values()), float)

"""The posts that a feed chooses from, as the table has them now."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from math import nan
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Case, F, Q, QuerySet, When, Window
from django.db.models.functions import RowNumber
from django.utils import timezone

from scoring.methods.feed.blend import FLOOD_ROUNDS, FLOOD_SHARE
from scoring.methods.ties import CLOCK_SLACK
from socialrec.datasets.models import Dataset, Post

NEWEST = 300
FROM_EACH_FRIEND = 20
AUTHORS_AT_ONCE = 5000
DAY = 86_400  # seconds


class Offer(NamedTuple):
    pk: int
    key: str
    author: int
    day: float  # from 1970; NaN with no time, or one in the future, which would make every other post old


class Offers:
    """All that one reading may show, as columns. They are in the order of their ids, which orders equal scores."""

    def __init__(self, pool: list[Offer], by_friends: list[Offer]) -> None:
        offers = {one.key: one for one in pool + by_friends}
        self.keys = sorted(offers)
        self.pks = [offers[key].pk for key in self.keys]
        self.authors = np.array([offers[key].author for key in self.keys], int)
        self.days = np.array([offers[key].day for key in self.keys], float)
        places = {key: place for place, key in enumerate(self.keys)}
        self._pool = np.array([places[one.key] for one in pool], int)
        self._by_author = defaultdict(list)
        for one in by_friends:
            self._by_author[one.author].append(places[one.key])

    def places(self, friends: set[int], unwanted: set[int]) -> np.ndarray:
        """Those of the pool and of the friends' posts, less those of the `unwanted` authors."""
        by_friends = np.array([place for friend in friends for place in self._by_author.get(friend, ())], int)
        found = np.union1d(self._pool, by_friends)
        return found[~np.isin(self.authors[found], list(unwanted))]


def with_keys(dataset: Dataset, keys: Collection[str]) -> list[Offer]:
    return _offers(_posts(dataset).filter(key__in=keys))


def newest(dataset: Dataset) -> list[Offer]:
    """If some authors flood them, also the newest of everyone else."""
    found, posts = [], _posts(dataset).filter(user__active=True)
    for _ in range(FLOOD_ROUNDS):
        latest = _newest_of(posts)
        found += latest
        counts = Counter(offer.author for offer in latest)
        flooders = [author for author, count in counts.items() if count > FLOOD_SHARE * NEWEST]
        if not flooders:
            break
        posts = posts.exclude(user__in=flooders)
    return found


def by_authors(dataset: Dataset, authors: Iterable[int]) -> list[Offer]:
    """Each one's newest."""
    found, keys = [], list(authors)
    place = Window(RowNumber(), partition_by="user", order_by=[F("past_time").desc(nulls_last=True), "key"])
    for start in range(0, len(keys), AUTHORS_AT_ONCE):
        posts = _posts(dataset).filter(user__in=keys[start : start + AUTHORS_AT_ONCE])
        found += _offers(posts.annotate(place=place).filter(place__lte=FROM_EACH_FRIEND))
    return found


def _posts(dataset: Dataset) -> QuerySet[Any]:
    return Post.objects.of(dataset).annotate(past_time=Case(When(_is_past(), then="time")))


def _is_past() -> Q:
    return Q(time__lte=timezone.now() + CLOCK_SLACK)


def _newest_of(posts: QuerySet[Any]) -> list[Offer]:
    """Those with no time come last. They have a query of their own, so that the first can walk the index of times."""
    dated = _offers(posts.filter(_is_past()).order_by("-time", "key")[:NEWEST])
    return dated + _offers(posts.filter(past_time=None).order_by("key")[: NEWEST - len(dated)])


def _offers(posts: QuerySet[Any]) -> list[Offer]:
    rows = posts.values_list("pk", "key", "user", "past_time")
    return [Offer(pk, key, author, _day(time)) for pk, key, author, time in rows]


def _day(time: datetime | None) -> float:
    return time.timestamp() / DAY if time else nan

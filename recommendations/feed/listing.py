"""A feed, ranked as it is read: the run gives the blend and the interests, and the tables give the posts."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from django.utils.functional import cached_property
from rest_framework import serializers

from recommendations import records
from recommendations.feed import posts, wording
from recommendations.feed.posts import Offer, Offers
from recommendations.friends.serializers import NamedSerializer
from recommendations.friends.strength import shares_of_best
from recommendations.listing import Listing
from recommendations.reasons import Names, Reason
from recommendations.record import Record
from recommendations.records import Records
from scoring.methods.feed.blend import FIXED_WEIGHTS, SEEN, Candidates, Features, age_features, ages, blended, spread
from scoring.runs.current import fitted, has_fit, start_refit
from scoring.runs.packing import Entry
from socialrec.datasets.models import Post


class PostListing(Listing):
    """What all lists of posts share: the columns of a row, and leaving out the posts of the inactive."""

    detail_fields = {
        "text": serializers.CharField(allow_blank=True),
        "time": serializers.DateTimeField(allow_null=True),
        "author": NamedSerializer(),
    }

    @cached_property
    def authors(self) -> Records:
        return Records("users")

    def allows(self, person: Record, entry: Entry, candidate: Record) -> bool:
        author = self.authors.get(candidate.owner or 0)
        return author is not None and author.available

    def prepare_reasons(self, shown: Mapping[Record, list[Entry]], friends: Mapping[int, set[int]]) -> None:
        keys = {entry.candidate for entries in shown.values() for entry in entries}
        self._posts = Post.objects.only("text", "time").in_bulk(keys)

    def details(self, person: Record, entry: Entry, candidate: Record) -> dict[str, Any]:
        post, author = self._posts.get(candidate.pk, Post()), self.authors[candidate.owner or 0]
        assert author is not None
        return {"text": post.text, "time": post.time, "author": {"id": author.id, "name": author.name}}

    def has_changed(self, *tables: str) -> bool:
        """Since the run. What only a run can tell of these tables is then no longer said."""
        return not self._changes.isdisjoint(tables)

    @cached_property
    def _changes(self) -> set[str]:
        return set(self.run.changes_since(self.dataset))


class FeedListing(PostListing):
    serves_strangers = True
    stand_in = "ties"
    query_fields = {
        "half_life": serializers.IntegerField(
            min_value=1, max_value=3650, required=False, help_text="Days in which a post fades by half. Else learned."
        )
    }
    detail_fields = PostListing.detail_fields | {
        "strength": serializers.FloatField(help_text="Of the tie to the author, over the strongest. 0 with no tie."),
        "beyond_friends": serializers.BooleanField(help_text="The author is no friend of the reader."),
    }

    def prepare(self, people: list[Record]) -> Mapping[int, set[int]]:
        keys = [person.pk for person in people]
        self._friends = records.friends(self.dataset, keys)
        is_first = self.as_of.revision == self.dataset.revision
        self._friends_then = self._friends if is_first else records.friends(self.as_of, keys)
        blocked, distrusted = records.blocked(self.dataset, keys), records.distrusted(self.dataset, keys)
        self._unwanted = {key: blocked[key] | distrusted[key] | {key} for key in keys}
        by_friends = posts.by_authors(self.as_of, set().union(*self._friends_then.values()))
        self.authors.load({offer.author for offer in self._pool + by_friends})
        self._offers = Offers(self._by_the_active(self._pool), self._by_the_active(by_friends))
        self._newest_in_pool = np.fmax.reduce([one.day for one in self._pool], initial=np.nan)
        self._positions = None if self._fit is None else self._fit.method.positions(self._offers.keys)
        return {}

    def _by_the_active(self, offers: list[Offer]) -> list[Offer]:
        return [one for one in offers if (author := self.authors[one.author]) and author.available]

    @cached_property
    def _fit(self) -> Any:
        """None with a stand-in's run, or while the fit is made again."""
        if self.run.task == self.stand_in:
            return None
        if has_fit(self.run):
            return fitted(self.run)
        start_refit(self.dataset)
        return None

    @cached_property
    def _pool(self) -> list[Offer]:
        """The posts that anyone may be shown."""
        if self._fit is None:
            return posts.newest(self.as_of)
        known = posts.with_keys(self.as_of, self._fit.method.pool_ids)
        return known + posts.newest(self.as_of) if self.has_changed("posts", "users") else known

    def entries(self, person: Record, stored: Iterator[Entry]) -> Iterable[Entry]:
        friends = self._friends_then[person.pk]
        places = self._offers.places(friends, self._unwanted[person.pk])
        authors, days = self._offers.authors[places], self._offers.days[places]
        by_friend = np.isin(authors, list(friends))
        newest = np.fmax.reduce(days, initial=self._newest_in_pool)
        if self._positions is None:
            features, weights = _from_ties(list(stored), authors, by_friend, ages(days, newest)), FIXED_WEIGHTS
        else:
            method, people = self._fit.method, self._fit.users
            found = Candidates(self._positions[places], people.positions(authors), days, by_friend, newest)
            features, weights = method.features(people.positions([person.pk])[0], found), method.weights
        odds = blended(weights | SEEN, features, self.filters.get("half_life"))
        for at, score in spread(odds, authors):
            evidence = {name: float(values[at]) for name, values in features.items()}
            yield Entry(self._offers.pks[places[at]], score, evidence)

    def details(self, person: Record, entry: Entry, candidate: Record) -> dict[str, Any]:
        is_beyond = candidate.owner not in self._friends[person.pk]
        tie = {"strength": entry.evidence["closeness"], "beyond_friends": is_beyond}
        return super().details(person, entry, candidate) | tie

    def reasons(self, person: Record, entry: Entry, candidate: Record, names: Names) -> list[Reason]:
        friends = self._friends[person.pk]
        beyond = wording.BEYOND_FRIENDS if person.pk > 0 else wording.FROM_THE_COMMUNITY
        source = wording.FROM_A_FRIEND if candidate.owner in friends else beyond
        if self._fit is None or self.has_changed("posts", "interactions"):
            return [source]
        method, reader = self._fit.method, self._fit.users.positions([person.pk])[0]
        post = method.positions([candidate.id])[0]
        field = "" if self.has_changed("fields") else method.shared_field(reader, post)
        return [source, *wording.interest_reasons(entry.evidence, field, method.interactions(post))]

    def why_empty(self, person: Record) -> str:
        return "Nobody else has a post to show. Import posts, and they appear here at once."


def _from_ties(ties: list[Entry], authors: np.ndarray, by_friend: np.ndarray, age: np.ndarray) -> Features:
    """The features that need no fit."""
    strengths = dict(zip((tie.candidate for tie in ties), shares_of_best([tie.score for tie in ties]), strict=True))
    closeness = np.array([strengths.get(author, 0) for author in authors.tolist()], float)
    return {"friend": by_friend, "closeness": closeness * by_friend, **age_features(age)}

"""The list of people whom a person may know: the run's, brought up to date with the links that they made since."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain

from django.db.models import F
from django.utils.functional import cached_property

from recommendations import records
from recommendations.friends.facts import TieFacts
from recommendations.friends.strength import best_first, shares_of_best
from recommendations.friends.wording import interaction_reasons
from recommendations.listing import Listing
from recommendations.reasons import Names, Reason
from recommendations.record import Record
from recommendations.records import Records
from recommendations.suggestions import wording
from recommendations.suggestions.links import friends_among, two_steps
from scoring.runs.current import fitted, has_fit
from scoring.runs.packing import Entry
from scoring.sql import among
from socialrec.datasets.models import Person

MOST_REACHED = 300  # through new friends, or as a last resort
DISMISSALS = ("datasets_dismissal", "user_id", "dismissed_id")


class SuggestionListing(Listing):
    serves_strangers = True
    stand_in = "ties"

    def prepare(self, people: list[Record]) -> Mapping[int, set[int]]:
        keys = [person.pk for person in people]
        self._friends = records.friends(self.dataset, keys)
        self._blocked = records.blocked(self.dataset, keys)
        self._has_own_fit = self.run.task == "suggestions" and has_fit(self.run)
        distrusted, dismissed = records.distrusted(self.dataset, keys), records.pairs(self.dataset, keys, DISMISSALS)
        # The order follows the links at the first page, so that befriending someone on it does not shuffle the next.
        is_first = self.as_of.revision == self.dataset.revision
        self._friends_then = self._friends if is_first else records.friends(self.as_of, keys)
        has_changed = self._has_own_fit and self.as_of.revision != self.run.revision
        self._added = {key: added for key in keys if has_changed and (added := self._new_friends(key))}
        self._reached = two_steps(self.as_of, {key: dict.fromkeys(added, 1) for key, added in self._added.items()})
        return {key: self._friends[key] | distrusted[key] | dismissed[key] for key in keys}

    def _new_friends(self, person: int) -> set[int]:
        fit = fitted(self.run)
        known = fit.users.keys(fit.method.friends_of(fit.users.positions([person])[0]))
        return self._friends_then[person].difference(known.tolist())

    def entries(self, person: Record, stored: Iterator[Entry]) -> Iterable[Entry]:
        if self.run.task == self.stand_in:
            stored = iter(self._from_ties(person, list(stored)))
        elif person.pk in self._added:
            stored = iter(self._with_new_friends(person, list(stored)))
        return chain(stored, self._anyone())

    def _from_ties(self, person: Record, ties: list[Entry]) -> list[Entry]:
        """Those in touch with the person, then their friends' friends, by the strength of the tie to each friend."""
        friends = self._friends_then[person.pk]
        shares = shares_of_best([tie.score for tie in ties])
        strengths = {tie.candidate: share for tie, share in zip(ties, shares, strict=True)}
        reached = two_steps(self.as_of, {person.pk: {one: strengths.get(one, 1) for one in friends}})[person.pk]
        reached.update(records.in_touch(self.as_of, [person.pk])[person.pk])
        return best_first([Entry(other, score, {}) for other, score in self._best(reached, friends).items()])

    def _with_new_friends(self, person: Record, stored: list[Entry]) -> list[Entry]:
        """The new friends' friends get the part of the scores that the new friends are of all the person's friends."""
        fit, friends, reached = fitted(self.run), self._friends_then[person.pk], self._reached[person.pk]
        standing = fit.method.standing(fit.users.positions(list(reached))).tolist()
        weighted = Counter({other: reached[other] * weight for other, weight in zip(reached, standing, strict=True)})
        if not (found := self._best(weighted, friends | {person.pk})):
            return stored
        share = len(self._added[person.pk]) / len(friends)
        # A plug-in's scores may be negative.
        scale = share * (max((abs(entry.score) for entry in stored), default=0) or 1) / max(found.values())
        merged = {entry.candidate: replace(entry, score=(1 - share) * entry.score) for entry in stored}
        for other, weight in found.items():
            merged.setdefault(other, Entry(other, 0, {})).score += scale * weight
        return sorted(merged.values(), key=lambda entry: -entry.score)

    @staticmethod
    def _best(reached: Counter[int], friends: set[int]) -> dict[int, float]:
        others = ((other, weight) for other, weight in reached.items() if other not in friends and weight > 0)
        return dict(sorted(others, key=lambda pair: (-pair[1], pair[0]))[:MOST_REACHED])

    def _anyone(self) -> Iterator[Entry]:
        yield from (Entry(other, 0.0, {}, fallback=True) for other in self._popular)

    @cached_property
    def _popular(self) -> list[int]:
        """The well connected and lately active or, where no fit can tell those, the latest to join."""
        if self._has_own_fit:
            fit = fitted(self.run)
            return fit.users.keys(fit.method.popular()).tolist()
        people = Person.objects.of(self.as_of).filter(active=True)
        return list(
            people.order_by(F("joined").desc(nulls_last=True), "key").values_list("pk", flat=True)[:MOST_REACHED]
        )

    def prepare_reasons(self, shown: Mapping[Record, list[Entry]], friends: Mapping[int, set[int]]) -> None:
        people = [person.pk for person in shown]
        candidates = {entry.candidate for entries in shown.values() for entry in entries}
        self._facts = TieFacts(self.dataset, shown, as_scored=False)
        their_friends = {friend for person in people for friend in self._friends[person]}
        self._onward = friends_among(self.dataset, their_friends, candidates)
        self._go_betweens = Records("users")
        self._go_betweens.load(friend for friend, others in self._onward.items() if others)
        is_fan = f"{records.FRIENDLY} AND user_id + 0 IN {among(candidates)}"
        self._fans = records.pairs(self.dataset, people, ("datasets_follow", "friend_id", "user_id"), where=is_fan)

    def reasons(self, person: Record, entry: Entry, candidate: Record, names: Names) -> list[Reason]:
        exchange = self._facts.exchange(person.pk, entry)
        reasons = interaction_reasons(exchange.sent, exchange.received)
        if candidate.pk in self._fans[person.pk]:
            reasons.append(wording.FOLLOWS_THEM)
        # A blocked friend is not even counted: a count above that of the names would tell of the block.
        friends = self._friends[person.pk] - self._blocked[person.pk]
        known = (self._go_betweens[friend] for friend in friends if candidate.pk in self._onward[friend])
        if through := sorted((one for one in known if one and one.available), key=lambda one: one.id):
            reasons.append(wording.through_friends(through if self.policy.may_name() else [], len(through)))
        return reasons + wording.likeness_reasons(entry.evidence, self._likenesses) or [wording.SOMEONE_NEW]

    @cached_property
    def _likenesses(self) -> set[str]:
        """Those that are still as the run found them, and that this role may learn."""
        changed = set(self.run.changes_since(self.dataset))
        # With events, a taste may rest on plays and purchases alone.
        sees_taste = self.policy.may_name() and self.policy.sees_raters(explicit=not self.dataset.counts.get("events"))
        may_tell = {"taste": sees_taste, "words": True, "profile": self.policy.sees_profiles}
        return {name for name, (_, tables, _) in wording.LIKENESSES.items() if may_tell[name] and not tables & changed}

    def why_empty(self, person: Record) -> str:
        return f"Nobody is left to suggest to {person.name}."

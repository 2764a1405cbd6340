"""The list of a person's friends, closest first."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from recommendations.friends.links import friends_now
from recommendations.friends.strength import best_first, entries_for
from recommendations.friends.wording import tie_reasons
from recommendations.listing import Listing
from recommendations.reasons import Names, Reason, reason
from recommendations.records import Record
from scoring.methods.ties import TASK
from scoring.packing import Entry


class FriendListing(Listing):
    # None while the dataset is as the run read it.
    _friends_now: dict[int, set[int]] | None = None

    def prepare(self, people: list[Record]) -> Mapping[int, set[int]]:
        if self.dataset.revision != self.run.revision:
            self._friends_now = friends_now(self.dataset, [person.pk for person in people])
        return {}

    def entries(self, person: Record, stored: Iterator[Entry]) -> Iterable[Entry]:
        """Former friends leave the list at once, and new ones take their place in it by the run's own method."""
        if self._friends_now is None:
            return stored
        friends, ranked = self._friends_now[person.pk], list(stored)
        kept = [entry for entry in ranked if entry.candidate in friends]
        added = friends.difference(entry.candidate for entry in kept)
        # Past the stored depth, a new friend cannot be told from an old one who did not fit.
        if not added or len(ranked) >= TASK.depth:
            return kept
        scored = entries_for(self.run, person.pk, list(added))
        return best_first(kept + [replace(entry, evidence={**entry.evidence, "added": True}) for entry in scored])

    def reasons(self, person: Record, entry: Entry, candidate: Record, names: Names) -> list[Reason]:
        reasons = tie_reasons(entry.evidence)
        if "added" in entry.evidence:
            return [reason("new_friend", "A new friend since the last run."), *reasons]
        return reasons or [reason("friend", "A friend, with no interactions between them yet.")]

"""The list of a person's friends, closest first."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from recommendations import records
from recommendations.friends.facts import TieFacts, is_as_scored
from recommendations.friends.strength import best_first, entries_for
from recommendations.friends.wording import tie_reasons
from recommendations.listing import Listing
from recommendations.reasons import Names, Reason, reason
from recommendations.record import Record
from scoring.methods.ties import TASK
from scoring.runs.current import has_fit
from scoring.runs.packing import Entry
from socialrec.datasets.models import Dataset


class FriendListing(Listing):
    # None while the dataset is as the run read it.
    _friends_now: dict[int, set[int]] | None = None

    def prepare(self, people: list[Record]) -> Mapping[int, set[int]]:
        if not is_as_scored(self.dataset, self.run):
            self._friends_now = records.friends(self.dataset, [person.pk for person in people])
        return {}

    def entries(self, person: Record, stored: Iterator[Entry]) -> Iterable[Entry]:
        """Former friends leave the list at once, and new ones take their place in it by the run's own method."""
        if self._friends_now is None:
            return stored
        friends, ranked = self._friends_now[person.pk], list(stored)
        kept = [entry for entry in ranked if entry.candidate in friends]
        added = list(friends.difference(entry.candidate for entry in kept))
        # Past the stored depth, a new friend cannot be told from an old one who did not fit.
        if not added or len(ranked) >= TASK.depth:
            return kept
        unscored = [Entry(friend, 0.0, {}, fallback=True) for friend in added]
        scored = entries_for(self.run, person.pk, added) if has_fit(self.run) else unscored
        return best_first(kept + [replace(entry, evidence={**entry.evidence, "added": True}) for entry in scored])

    def prepare_reasons(self, shown: Mapping[Record, list[Entry]], friends: Mapping[int, set[int]]) -> None:
        self._facts = TieFacts(self.dataset, shown, as_scored=self._friends_now is None)

    def reasons(self, person: Record, entry: Entry, candidate: Record, names: Names) -> list[Reason]:
        reasons = tie_reasons(self._facts, person.pk, entry)
        if "added" in entry.evidence:
            return [reason("new_friend", "A new friend since the last run."), *reasons]
        return reasons or [reason("friend", "A friend, with no interactions between them yet.")]

    def why_empty(self, person: Record) -> str:
        return why_no_friends(self.dataset, person)


def why_no_friends(dataset: Dataset, person: Record) -> str:
    """It does not speak of blocks, which are private."""
    if records.friends(dataset, [person.pk])[person.pk]:
        return f"Every friend of {person.name} is inactive, or otherwise unavailable to them."
    if records.distrusted(dataset, [person.pk])[person.pk]:
        return f"Every link of {person.name} has a negative weight, which makes nobody a friend."
    if records.has_friendly_links(dataset):
        return f"{person.name} has no friendship and follows nobody. Import their friends, who appear at once."
    return f"{person.name} has not been in touch with anyone. Import their friendships, follows or interactions."

"""People you may know: those close to one's close friends, and those one is already in touch with."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from recommendations import records
from recommendations.friends.facts import TieFacts, is_as_scored
from recommendations.friends.strength import best_first, entries_for, shares_of_best
from recommendations.friends.wording import interaction_reasons
from recommendations.listing import Listing
from recommendations.lists import ListReader
from recommendations.reasons import Names, Reason, reason, some_of
from recommendations.record import Record
from scoring.models import Run
from scoring.runs.packing import Entry
from socialrec.datasets.models import Dataset

# How many of the closest friends are followed, and how many of theirs.
BREADTH = 50
NAMED = 3


def nearby(dataset: Dataset, run: Run, person: Record, friends: set[int]) -> list[Entry]:
    """Those who are not `friends`, by `strength(i, j) + sum over friends k of strength(i, k) * share(k, j)`.

    `share` is the part of k's tie strength that goes to j, so a friend who knows everybody says little about anyone.
    """
    reader = ListReader(dataset, run)
    closest = reader.choose([person], BREADTH)[0]
    strengths = shares_of_best([entry.score for entry, _ in closest])
    paths: defaultdict[int, dict[int, float]] = defaultdict(dict)
    onward = reader.choose([friend for _, friend in closest], BREADTH)
    for (first, _), strength, theirs in zip(closest, strengths, onward, strict=True):
        steps = shares_of_best([entry.score for entry, _ in theirs])
        total = sum(steps)
        for (second, _), step in zip(theirs, steps, strict=True):
            paths[second.candidate][first.candidate] = strength * step / total

    contacts = records.in_touch(dataset, [person.pk])[person.pk] - friends
    direct = {entry.candidate: entry for entry in entries_for(run, person.pk, list(contacts))} if contacts else {}
    best = max((entry.score for entry in [*direct.values(), *(entry for entry, _ in closest)]), default=0) or 1
    found = []
    for other in (paths.keys() | contacts) - friends - {person.pk}:
        own, via = direct.get(other, Entry(other, 0, {})), paths[other]
        evidence = {**own.evidence, "via": sorted(via, key=via.__getitem__, reverse=True)[:NAMED], "paths": len(via)}
        found.append(Entry(other, own.score / best + sum(via.values()), evidence))
    return found


class SuggestionListing(Listing):
    people_evidence = ("via",)

    def prepare(self, people: list[Record]) -> Mapping[int, set[int]]:
        keys = [person.pk for person in people]
        self._friends = records.friends(self.dataset, keys)
        return records.distrusted(self.dataset, keys)

    def entries(self, person: Record, stored: Iterator[Entry]) -> Iterable[Entry]:
        return best_first(nearby(self.dataset, self.run, person, self._friends[person.pk]))

    def prepare_reasons(self, shown: Mapping[Record, list[Entry]], friends: Mapping[int, set[int]]) -> None:
        self._facts = TieFacts(self.dataset, shown, is_as_scored(self.dataset, self.run))

    def reasons(self, person: Record, entry: Entry, candidate: Record, names: Names) -> list[Reason]:
        exchange = self._facts.exchange(person.pk, entry)
        reasons = interaction_reasons(exchange.sent, exchange.received)
        if paths := entry.evidence["paths"]:
            named = names.people(entry.evidence["via"])
            reasons.append(reason("through_friends", f"Known through {some_of(named, paths, 'friend')}.", named))
        elif not (entry.evidence.get("sent") or entry.evidence.get("received")):
            reasons.insert(0, reason("new_contact", "Their interactions came in since the last run."))
        return reasons

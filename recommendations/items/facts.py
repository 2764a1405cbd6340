"""Holds a run's evidence against the tables as they are now, and keeps what is still true."""

from collections.abc import Iterable, Mapping
from itertools import islice

from recommendations.items.opinions import Count, Opinion, Opinions, Question, Said
from recommendations.items.reasons import Facts, Support
from recommendations.memo import memo
from recommendations.record import Record
from recommendations.records import FRIENDLY, INTERACTIONS, LINKS, pairs
from scoring.methods.items.scale import Scale
from scoring.models import Run
from scoring.runs.freshness import settings_name
from scoring.runs.packing import Entry
from scoring.scales import scale_of
from socialrec.datasets.models import Dataset

# These bound the rows that one reason reads.
MOST_COUNTED, MOST_OWN_ITEMS = 200, 100
FOLLOWERS = ("datasets_follow", "friend_id", "user_id")


class FactCheck:
    def __init__(self, dataset: Dataset, run: Run) -> None:
        self.dataset, self.scale = dataset, _scale(dataset, run)
        self.opinions = Opinions(dataset, self.scale)
        # Then the run's own counts still hold.
        self.is_current = run.revision == dataset.revision and run.report.get("scale") == vars(self.scale)
        self._has_learned_from_events = bool(run.versions.get("events") and dataset.counts.get("events"))
        self._likes_are_explicit = run.report.get("likes_are_explicit") if self.is_current else None

    def facts(
        self, shown: Mapping[Record, list[Entry]], friends: Mapping[int, set[int]], own: Mapping[int, set[int]]
    ) -> dict[tuple[int, int], Facts]:
        """By person and item. `own` has each person's items, if the run is not current."""
        by_person = {
            person.pk: [Facts(person.pk, entry.candidate, entry.evidence) for entry in entries]
            for person, entries in shown.items()
        }
        rows = [row for group in by_person.values() for row in group]
        if self._likes_are_explicit is not None and all("friend_count" in row.evidence for row in rows):
            for row in rows:
                _trust(row, self._likes_are_explicit)
            return {(row.person, row.item): row for row in rows}
        opinions = self.opinions.by_rating(
            asked for person, group in by_person.items() for asked in _questions(person, group, friends[person])
        )
        self.opinions.add_events(opinions, (one for row in rows for one in _still_open(row, friends, opinions)))
        for row in rows:
            said = opinions.get(row.item, {})
            if row.stored("friends"):
                row.friends = _support(said, friends[row.person], row.stored("friends"))
            for source in row.stored("resembles"):
                row.resembles = source if opinions.get(source, {}).get(row.person) else None
            if self.is_current:
                _take_stored(row, said)
        if not self.is_current:
            self._check_neighbours(rows, opinions, friends)
            if self._has_learned_from_events:
                _keep_counts(rows)
            else:
                self._count_again(rows, own)
        return {(row.person, row.item): row for row in rows}

    def _check_neighbours(
        self, rows: list[Facts], opinions: Mapping[int, Mapping[int, Opinion]], friends: Mapping[int, set[int]]
    ) -> None:
        """Counts only those who can cheaply be shown to be near: friends, and the stored few within two links."""
        rows = [row for row in rows if row.stored("neighbours")]
        farther = {key for row in rows for key in row.stored("neighbours") if key not in friends[row.person]}
        links = self._links(farther | {row.person for row in rows}) if farther else {}
        for row in rows:
            stored = row.stored("neighbours")
            near = {key for key in farther.intersection(stored) if links[key] & (links[row.person] | {row.person})}
            row.neighbours = _support(opinions.get(row.item, {}), friends[row.person] | near, stored)

    def _links(self, people: set[int]) -> dict[int, set[int]]:
        return pairs(self.dataset, people, *LINKS, FOLLOWERS, *INTERACTIONS, where=FRIENDLY)

    def _count_again(self, rows: list[Facts], own: Mapping[int, set[int]]) -> None:
        """Each later count is taken only for the rows that have nothing better to say."""
        similar = [(row, row.resembles) for row in rows if row.resembles]
        shared = self.opinions.counts([Count(row.item, 1, [source]) for row, source in similar])
        for (row, source), count in zip(similar, shared, strict=True):
            row.resembles = source if count else None

        alike = [row for row in rows if not row.is_personal and row.evidence.get("alike_count")]
        asked = [
            Count(row.item, row.evidence["alike_count"], list(islice(own.get(row.person, ()), MOST_OWN_ITEMS)))
            for row in alike
        ]
        for row, count in zip(alike, self.opinions.counts(asked), strict=True):
            row.alike = count

        rest = [row for row in rows if not row.is_personal]
        items = list({row.item for row in rest})
        raters = dict(zip(items, self.opinions.counts([Count(item, MOST_COUNTED + 1) for item in items]), strict=True))
        for row in rest:
            row.raters, row.has_more_raters = min(raters[row.item], MOST_COUNTED), raters[row.item] > MOST_COUNTED


def _scale(dataset: Dataset, run: Run) -> Scale:
    scales, key = memo(dataset, "ratings", settings_name("items")), (run.file.name, run.revision == dataset.revision)
    if key not in scales:
        scales[key] = scale_of(dataset, run)
    return scales[key]


def _questions(person: int, rows: list[Facts], friends: set[int]) -> Iterable[Question]:
    """The people and the items whose ratings bear on one person's reasons."""
    social = [row for row in rows if row.stored("friends") or row.stored("neighbours")]
    yield friends.union(*(row.stored("neighbours") for row in social)), {row.item for row in social}
    yield {person}, {source for row in rows for source in row.stored("resembles")}


def _still_open(row: Facts, friends: Mapping[int, set[int]], rated: Said) -> Iterable[Question]:
    """What the log could add to the ratings. A friend's like says more than any event, so most rows ask nothing."""
    own_friends, said = friends[row.person], rated.get(row.item, {})
    is_liked = Opinion.LIKED in map(said.get, said.keys() & own_friends)
    if row.stored("neighbours") or (row.stored("friends") and not is_liked):
        yield own_friends.union(row.stored("neighbours")), {row.item}
    yield {row.person}, {source for source in row.stored("resembles") if row.person not in rated.get(source, {})}


def _support(said: Mapping[int, Opinion], people: set[int], stored: list[int]) -> Support | None:
    theirs = said.keys() & people
    for opinion in (Opinion.LIKED, Opinion.CHOSEN):
        if found := {key for key in theirs if said[key] == opinion}:
            return Support(len(found), opinion == Opinion.LIKED, [key for key in stored if key in found])
    return None


def _keep_counts(rows: list[Facts]) -> None:
    """The log has no index on items, so only a run can count those who have one by an event."""
    for row in rows:
        row.alike, row.raters = row.evidence.get("alike_count", 0), row.evidence.get("raters", 0)


def _trust(row: Facts, likes_are_explicit: bool) -> None:
    """With no look at the ratings, which would double the time of a request."""
    if count := row.evidence["friend_count"]:
        row.friends = Support(count, likes_are_explicit, row.stored("friends"))
    row.resembles = row.first_stored("resembles")
    _take_stored(row, {})


def _take_stored(row: Facts, said: Mapping[int, Opinion]) -> None:
    evidence = row.evidence
    if count := evidence.get("neighbour_count"):
        ratings = evidence["neighbour_ratings"]
        opinion = Opinion.LIKED if ratings else Opinion.CHOSEN
        people = [key for key in row.stored("neighbours") if said.get(key) == opinion]
        row.neighbours = Support(ratings or count, bool(ratings), people)
    row.alike = evidence.get("alike_count", 0)
    row.backer = row.first_stored("backers")
    row.raters = evidence.get("raters") or evidence.get("weighted_by_influence", 0)

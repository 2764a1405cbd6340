"""What the tables say now of the ties that a page shows. A reason is given only if this bears it out."""

from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import NamedTuple

from django.db import connection
from django.utils import timezone
from django.utils.functional import cached_property

from recommendations import records
from recommendations.record import Record
from scoring.methods.ties import CLOCK_SLACK
from scoring.models import Run
from scoring.runs.packing import Entry
from scoring.sql import among, select
from socialrec.datasets.models import Dataset

LATELY = timedelta(days=30)
# A friend stands out if at most this share of the person's other friends equal or pass them.
FEW = 0.25

Pair = tuple[int, int]


class Exchange(NamedTuple):
    sent: int
    received: int
    is_recent: bool


def is_as_scored(dataset: Dataset, run: Run) -> bool:
    """Whether the run's friends and counts are those of the tables, so that neither need be read again."""
    if dataset.revision != run.revision or run.is_outdated:
        return False
    # Where every link is distrust, the run has seen none, and has taken all contacts for friends.
    has_links = dataset.counts.get("friendships") or dataset.counts.get("follows")
    return not has_links or records.has_friendly_links(dataset)


class TieFacts:
    """Each kind of fact is read for all the pairs at once, and only if a reason asks for it."""

    def __init__(self, dataset: Dataset, shown: Mapping[Record, list[Entry]], as_scored: bool) -> None:
        self.dataset, self.as_scored = dataset, as_scored
        self._people = [person.pk for person in shown]
        self._pairs = [(person.pk, entry.candidate) for person, entries in shown.items() for entry in entries]
        self._now = timezone.now()

    def exchange(self, person: int, entry: Entry) -> Exchange:
        if self.as_scored and "sent" in entry.evidence:
            latest = entry.evidence.get("latest_day", 0) * timedelta(days=1).total_seconds()
            is_recent = latest >= (self._now - LATELY).timestamp()
            return Exchange(int(entry.evidence["sent"]), int(entry.evidence["received"]), is_recent)
        sent, sent_lately = self._interactions.get((person, entry.candidate), (0, 0))
        received, received_lately = self._interactions.get((entry.candidate, person), (0, 0))
        return Exchange(sent, received, bool(sent_lately or received_lately))

    def common_friends(self, person: int, entry: Entry) -> int:
        if self.as_scored and "common_friends" in entry.evidence:
            return int(entry.evidence["common_friends"])
        return len(self._friends[person] & self._candidates_friends[entry.candidate])

    def gets_more_than_most(self, person: int, other: int) -> bool:
        sent = self._sent[person]
        return _stands_out(other, {friend: sent.get(friend, 0) for friend in self._friends[person] | {other}})

    def has_heavy_link(self, person: int, other: int) -> bool:
        return _stands_out(other, self._weights[person])

    @cached_property
    def _friends(self) -> dict[int, set[int]]:
        return records.friends(self.dataset, self._people)

    @cached_property
    def _candidates_friends(self) -> dict[int, set[int]]:
        return records.friends(self.dataset, {other for _, other in self._pairs})

    @cached_property
    def _interactions(self) -> dict[Pair, tuple[int, int]]:
        """For the pairs both ways: how many interactions, and how many of them were lately."""
        pairs = {*self._pairs, *(pair[::-1] for pair in self._pairs)}
        period = map(connection.ops.adapt_datetimefield_value, (self._now - LATELY, self._now + CLOCK_SLACK))
        # CROSS JOIN keeps SQLite to this order, so that each pair is one look-up in the index.
        rows = select(
            "SELECT user_id, to_user_id, SUM(count), SUM(CASE WHEN time BETWEEN %s AND %s THEN count ELSE 0 END)"
            f" FROM (VALUES {','.join(map(among, pairs))}) AS pair CROSS JOIN datasets_interaction"
            " WHERE dataset_id = %s AND revision <= %s AND user_id = pair.column1 AND to_user_id = pair.column2"
            " GROUP BY user_id, to_user_id",
            *period,
            self.dataset.pk,
            self.dataset.revision,
        )
        return {(user, other): (total, lately) for user, other, total, lately in rows}

    @cached_property
    def _sent(self) -> dict[int, dict[int, float]]:
        return self._sums("count", records.INTERACTIONS[:1])

    @cached_property
    def _weights(self) -> dict[int, dict[int, float]]:
        return self._sums("weight", records.LINKS)

    def _sums(self, column: str, sources: Iterable[tuple[str, str, str]]) -> dict[int, dict[int, float]]:
        """For each person and other, the sum of the column over their rows. Empty and negative values are left out."""
        found: dict[int, dict[int, float]] = {person: {} for person in self._people}
        for table, own, other in sources:
            rows = select(
                f"SELECT {own}, {other}, SUM({column}) FROM {table} WHERE dataset_id = %s AND revision <= %s"
                f" AND {own} IN {among(self._people)} AND {column} >= 0 GROUP BY {own}, {other}",
                self.dataset.pk,
                self.dataset.revision,
            )
            for person, friend, total in rows:
                found[person][friend] = found[person].get(friend, 0) + total
        return found


def _stands_out(friend: int, values: Mapping[int, float]) -> bool:
    if friend not in values or len(values) < 2:
        return False
    others_as_high = sum(value >= values[friend] for value in values.values()) - 1
    return others_as_high <= FEW * (len(values) - 1)

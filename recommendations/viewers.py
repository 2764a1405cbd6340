"""What a list reads of the person whom it is for. It is one query, as each costs a tenth of a request."""

from collections.abc import Collection, Iterable
from functools import cache
from typing import Any, NamedTuple

from django.db import connection

from recommendations.record import Record
from recommendations.records import BLOCKS, FRIENDLY, LINKS, PERSON_COLUMNS, Source, with_ids, with_rows
from socialrec.datasets.models import Dataset
from socialrec.prepared import lookup, one_of


class Viewer(NamedTuple):
    record: Record
    packed: bytes  # their stored list
    blocked: set[int]  # either way
    linked: set[int]  # by a friendship or a follow that is no distrust

    @classmethod
    def unknown(cls, record: Record) -> "Viewer":
        return cls(record, b"", set(), set())


class Viewers:
    """Those who do not exist are left out. Without `with_links`, everyone's `linked` is empty."""

    def __init__(self, dataset: Dataset, run: int | None, with_links: bool) -> None:
        self._dataset = dataset
        blocks, links = with_rows(dataset, BLOCKS), with_rows(dataset, LINKS) if with_links else ()
        self._select = _select(blocks, links)
        self._params = (run or 0, *[dataset.revision] * len(blocks + links))

    def by_id(self, ids: list[str]) -> list[Viewer]:
        sql = f"{self._select} dataset_id = %s AND revision <= %s AND key"
        return _viewers(with_ids(sql, ids, *self._params, self._dataset.pk, self._dataset.revision))

    def by_key(self, keys: Collection[int]) -> list[Viewer]:
        is_asked, asked = one_of(keys)
        return _viewers(lookup(f"{self._select} id {is_asked}", *self._params, *asked))


@cache
def _select(blocks: tuple[Source, ...], links: tuple[Source, ...]) -> str:
    packed = "SELECT entries FROM scoring_rankedlist WHERE run_id = %s AND person_id = person.id"
    columns = f"{PERSON_COLUMNS}, ({packed}), {_others(blocks, 'TRUE')}, {_others(links, FRIENDLY)}"
    return f"SELECT {columns} FROM datasets_person person WHERE"


def _others(sources: tuple[Source, ...], where: str) -> str:
    """A column with the keys that the sources link the person to, between commas. Each source takes the revision."""
    if not sources:
        return "NULL"
    parts = [
        f"SELECT {other} AS other FROM {table}"
        f" WHERE dataset_id = person.dataset_id AND revision <= %s AND {own} = person.id AND {where}"
        for table, own, other in sources
    ]
    joined = "STRING_AGG(other::text, ',')" if connection.vendor == "postgresql" else "GROUP_CONCAT(other)"
    return f"(SELECT {joined} FROM ({' UNION ALL '.join(parts)}) others)"


def _viewers(rows: Iterable[Any]) -> list[Viewer]:
    return [
        Viewer(Record._make(record), packed or b"", _keys(blocked), _keys(linked))
        for *record, packed, blocked, linked in rows
    ]


def _keys(joined: str | None) -> set[int]:
    return set(map(int, joined.split(","))) if joined else set()

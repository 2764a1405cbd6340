"""People and items as they are now, read in bulk for filters and reasons."""

from collections.abc import Iterable, Mapping
from typing import Any

from recommendations.memo import memo
from recommendations.record import Record
from scoring.sql import select
from socialrec.datasets.models import Dataset
from socialrec.prepared import lookup, one_of

_NAMING = "id, key, COALESCE(NULLIF(name, ''), key)"
PERSON_COLUMNS = f"{_NAMING}, active, '', NULL, profile"
_PEOPLE = f"SELECT {PERSON_COLUMNS} FROM datasets_person"
_ITEMS = f"SELECT {_NAMING}, NOT hidden, category, owner_id, NULL FROM datasets_item"
_POSTS = "SELECT id, key, SUBSTR(text, 1, 80), TRUE, '', user_id, NULL FROM datasets_post"
_PUBLISHED = "dataset_id = %s AND revision <= %s"

Source = tuple[str, str, str]  # of pairs: a table, the person's column and the other's
LINKS = (
    ("datasets_friendship", "user_id", "friend_id"),
    ("datasets_friendship", "friend_id", "user_id"),
    ("datasets_follow", "user_id", "friend_id"),
)
INTERACTIONS = (("datasets_interaction", "user_id", "to_user_id"), ("datasets_interaction", "to_user_id", "user_id"))
BLOCKS = (("datasets_block", "user_id", "other_id"), ("datasets_block", "other_id", "user_id"))
FRIENDLY = "COALESCE(weight, 0) >= 0"  # `models.FRIENDLY`, in SQL
LONGEST_REMEMBERED = 1000  # characters of a profile, since a memo counts only its entries. Bound


class Records(dict[int, Record | None]):
    """Records by primary key, each read once. One that was erased is None."""

    def __init__(self, kind: str, dataset: Dataset | None = None) -> None:
        """With the `dataset` as this request has read it, earlier requests' records serve too."""
        self._remembered = memo(dataset, kind) if dataset else {}
        self._select = {"users": _PEOPLE, "items": _ITEMS, "posts": _POSTS}[kind]

    def load(self, keys: Iterable[int]) -> None:
        new = {key: self._remembered.get(key) for key in keys if key not in self}
        self.update(new)
        if missing := [key for key, record in new.items() if record is None]:
            is_missing, params = one_of(missing)
            found = {row[0]: Record._make(row) for row in lookup(f"{self._select} WHERE id {is_missing}", *params)}
            self.update(found)
            self._remembered.update(
                {key: one for key, one in found.items() if len(one.stored_profile or "") <= LONGEST_REMEMBERED}
            )


def find_people(dataset: Dataset, ids: list[str]) -> dict[str, Record]:
    """Those of the people that exist, by id."""
    rows = with_ids(f"{_PEOPLE} WHERE {_PUBLISHED} AND key", ids, dataset.pk, dataset.revision)
    return {row[1]: Record._make(row) for row in rows}


def find_person(dataset: Dataset, person_id: str) -> Record | None:
    return find_people(dataset, [person_id]).get(person_id)


def all_people(dataset: Dataset) -> list[Record]:
    rows = select(f"{_PEOPLE} WHERE {_PUBLISHED}", dataset.pk, dataset.revision)
    return sorted(map(Record._make, rows), key=lambda person: person.id)


def stranger(person_id: str, number: int = 0) -> Record:
    """Someone whom the dataset does not know. No row has their primary key. `number` tells several apart."""
    return Record(-number, person_id, person_id, True)


def friends(dataset: Dataset, people: Iterable[int]) -> dict[int, set[int]]:
    """Each person's friendships and follows or, in a dataset with none, those with whom they are in touch."""
    return friends_from(dataset, pairs(dataset, people, *LINKS, where=FRIENDLY))


def friends_from(dataset: Dataset, linked: Mapping[int, set[int]]) -> dict[int, set[int]]:
    """The same, for people whose friendly links have been read."""
    found = {person: others - {person} for person, others in linked.items()}
    return found if any(found.values()) or has_friendly_links(dataset) else in_touch(dataset, found)


def has_friendly_links(dataset: Dataset) -> bool:
    tables = [table for table in ("friendship", "follow") if dataset.counts.get(f"{table}s")]
    where = f"{_PUBLISHED} AND {FRIENDLY} AND user_id <> friend_id"
    queries = (f"SELECT 1 FROM datasets_{table} WHERE {where} LIMIT 1" for table in tables)
    by_revision = memo(dataset, "friendships", "follows")  # a later page asks about an earlier one
    if dataset.revision not in by_revision:
        by_revision[dataset.revision] = any(select(query, dataset.pk, dataset.revision) for query in queries)
    return by_revision[dataset.revision]


def in_touch(dataset: Dataset, people: Iterable[int]) -> dict[int, set[int]]:
    """For each person, those with whom they interact either way, and whom they do not distrust."""
    found = pairs(dataset, people, *INTERACTIONS, where=f"count > 0 AND {FRIENDLY}")
    shunned = distrusted(dataset, found)
    return {person: others - shunned[person] - {person} for person, others in found.items()}


def distrusted(dataset: Dataset, people: Iterable[int]) -> dict[int, set[int]]:
    """For each person, those to whom they have a link with a negative weight."""
    return pairs(dataset, people, *LINKS, where=f"NOT {FRIENDLY}")


def pairs(dataset: Dataset, people: Iterable[int], *sources: Source, where: str = "TRUE") -> dict[int, set[int]]:
    """For each person, whatever the sources link them to, in one query."""
    found: dict[int, set[int]] = {person: set() for person in people}
    is_asked, asked = one_of(found)
    parts = [
        f"SELECT {own}, {other} FROM {table} WHERE {_PUBLISHED} AND {own} {is_asked} AND {where}"
        for table, own, other in with_rows(dataset, sources)
    ]
    params = (dataset.pk, dataset.revision, *asked) * len(parts)
    for person, other in lookup(" UNION ALL ".join(parts), *params) if parts else ():
        found[person].add(other)
    return found


def with_rows(dataset: Dataset, sources: Iterable[Source]) -> tuple[Source, ...]:
    return tuple([source for source in sources if dataset.counts.get(f"{source[0].removeprefix('datasets_')}s")])


def blocked(dataset: Dataset, people: Iterable[int]) -> dict[int, set[int]]:
    """For each person, those whom they block or who block them."""
    return pairs(dataset, people, *BLOCKS)


def find_items(dataset: Dataset, ids: list[str]) -> dict[str, int]:
    """The primary keys of those that exist, by id."""
    sql = f"SELECT key, id FROM datasets_item WHERE {_PUBLISHED} AND key"
    return dict(with_ids(sql, ids, dataset.pk, dataset.revision))


def named_by_events(dataset: Dataset, ids: list[str]) -> set[str]:
    """Those of the ids that events name. They become people at the next run."""
    sql = f"SELECT DISTINCT event.user FROM datasets_event event WHERE {_PUBLISHED} AND event.user"
    return {row[0] for row in with_ids(sql, [one for one in ids if one], dataset.pk, dataset.revision)}


def with_ids(sql: str, ids: list[str], *params: int) -> list[Any]:
    """The query ends with the column that must hold one of the ids."""
    ids = [one for one in ids if "\0" not in one]  # PostgreSQL refuses even to compare with a NUL
    if len(ids) == 1:
        return lookup(f"{sql} = %s", *params, *ids)
    return select(f"{sql} IN ({','.join(['%s'] * len(ids)) or 'NULL'})", *params, *ids)

"""Writing a few plain rows as an import would, without its frames, which cost more than the rest of a request.

It decides nothing. Rows that an import would refuse, mend, merge, pass over or remark on are left to the import.
"""

from collections.abc import Mapping, Sequence

import pyarrow as pa
from django.db import transaction

from socialrec.datasets import row_sql
from socialrec.datasets.importing.report import TableReport
from socialrec.datasets.importing.validation import attribute_name, content_key
from socialrec.datasets.models import Dataset
from socialrec.datasets.plain_values import UNUSUAL, read_plain
from socialrec.datasets.revisions import raise_revision, sole_writer
from socialrec.datasets.row_sql import Values
from socialrec.datasets.tables import Column, Table, tables
from socialrec.datasets.tombstones import names_erased

MOST_ROWS = 50  # Bound
ATTRIBUTE = Column("attribute", "text")
Ids = dict[str, dict[str, int]]  # for "users" and "items", the primary key of each id


def write_plain(dataset: Dataset, table: Table, records: Sequence[Mapping[str, str]]) -> TableReport | None:
    """Add or update, in one transaction. With None, nothing was written, and the rows need an import."""
    rows = _read_all(table, records)
    if rows is None:
        return None
    with sole_writer(dataset):
        if names_erased(dataset, table, rows):
            return None
        named = _named_ids(table, rows)
        ids = {kind: row_sql.primary_keys(tables()[kind].model, dataset, names) for kind, names in named.items()}
        keys = [tuple(_resolved(table, row, ids)[name] for name in table.stored_key) for row in rows]
        stored = row_sql.find(table.model, dataset, table.stored_key, [key for key in keys if None not in key])
        pairs = [(stored.get(key), row) for key, row in zip(keys, rows, strict=True)]
        if any(before and _is_earlier(row, before) for before, row in pairs):
            return None
        with transaction.atomic():
            growth: dict[str, int] = {}
            for kind, names in named.items():
                if missing := [name for name in names if name not in ids[kind]]:
                    created = row_sql.insert(tables()[kind].model, dataset, [{"key": name} for name in missing])
                    ids[kind].update(zip(missing, created, strict=True))
                    growth[kind] = len(missing)
            return _write(dataset, table, [(before, _resolved(table, row, ids)) for before, row in pairs], growth)


def _read_all(table: Table, records: Sequence[Mapping[str, str]]) -> list[Values] | None:
    if not 0 < len(records) <= MOST_ROWS:
        return None
    attributes = {name for record in records for name in record if name not in table.by_name}
    if len(set(map(attribute_name, attributes))) < len(attributes):
        return None
    rows = []
    for record in records:
        values = {name: read_plain(cell, table.by_name.get(name, ATTRIBUTE)) for name, cell in record.items()}
        if UNUSUAL in values.values() or (table.links_people and values[table.key[0]] == values[table.key[1]]):
            return None
        row = {table.fields[name].attname: value for name, value in values.items() if name not in attributes}
        if table.has_profile:
            row["profile"] = {attribute_name(name): value for name, value in values.items() if name in attributes}
        if table.kind == "friendships":
            row["user_id"], row["friend_id"] = sorted([values["user"], values["friend"]])
        if table.kind == "interactions" and not values.get("id"):
            row["key"] = _key_of_content(table, values)
        rows.append(row)
    keys = {tuple(row[name] for name in table.stored_key) for row in rows}
    return rows if len(keys) == len(rows) else None


def _key_of_content(table: Table, values: Values) -> str:
    """As `content_keys`, which spells values as Arrow does."""
    content = [values.get(column.name, column.when_absent) for column in table.columns if column.name != "id"]
    text = "\0".join("" if value is None else pa.scalar(value).cast(pa.string()).as_py() for value in content)
    return content_key(text)


def _named_ids(table: Table, rows: list[Values]) -> dict[str, list[str]]:
    named: dict[str, list[str]] = {}
    for name, kind in table.references.items():
        named.setdefault(kind, []).extend(filter(None, (row.get(table.fields[name].attname) for row in rows)))
    return {kind: list(dict.fromkeys(names)) for kind, names in named.items()}


def _resolved(table: Table, row: Values, ids: Ids) -> Values:
    """With primary keys for people and items, and None for those that are not stored."""
    references = {table.fields[name].attname: kind for name, kind in table.references.items()}
    return row | {name: ids[kind].get(row[name]) for name, kind in references.items() if name in row}


def _is_earlier(row: Values, stored: Values) -> bool:
    return bool(row.get("time") and stored["time"] and row["time"] < stored["time"])


def _write(
    dataset: Dataset, table: Table, pairs: list[tuple[Values | None, Values]], growth: dict[str, int]
) -> TableReport:
    added = [_laid_over({}, row) for before, row in pairs if not before]
    changes = [(before, after) for before, row in pairs if before and (after := _laid_over(before, row)) != before]
    if added or changes:
        # A label also arrives without the lock, and then stays.
        inserted = row_sql.insert(table.model, dataset, added, ignore_conflicts=table.is_label)
        for before, after in changes:
            row_sql.update(
                table.model, before["id"], {name: after[name] for name in after if after[name] != before[name]}
            )
        documents = _documents(table, added + [after for _, after in changes])
        documents -= _documents(table, [before for before, _ in changes])
        growth |= {table.kind: len(inserted), "documents": documents}
        raise_revision(dataset, growth, recount_labels=False, only_added=[] if changes else [table.kind])
    return TableReport(added=len(added), updated=len(changes), unchanged=len(pairs) - len(added) - len(changes))


def _laid_over(stored: Values, row: Values) -> Values:
    """An empty attribute removes the stored one."""
    if "profile" not in row:
        return stored | row
    attributes = stored.get("profile", {}) | row["profile"]
    return stored | row | {"profile": {name: value for name, value in attributes.items() if value}}


def _documents(table: Table, rows: list[Values]) -> int:
    return sum(table.kind == "posts" or (table.kind == "interactions" and bool(row.get("text"))) for row in rows)

"""A few rows at a time, under the names of their table's columns."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import Q, QuerySet

from socialrec.datasets import row_sql
from socialrec.datasets.erasing import delete_items, erase_person, find_named
from socialrec.datasets.importing.report import Report
from socialrec.datasets.locks import refuse_during_import
from socialrec.datasets.models import HAS_SESSION, Dataset, Friendship, Item, Person
from socialrec.datasets.slicing import slices
from socialrec.datasets.tables import Table
from socialrec.datasets.tombstones import bar
from socialrec.datasets.writing import changing


def matching(dataset: Dataset, table: Table, values: Mapping[str, Any]) -> QuerySet[Any]:
    """The rows with these values. A friendship matches either way round."""
    wanted = {}
    for name, value in values.items():
        if name in table.references:
            # Found first, so that the index of the large table is used.
            value = (
                table.referenced_models[name].objects.of(dataset).filter(key=value).values_list("pk", flat=True).first()
            )
            if value is None:
                return table.model.objects.none()
        wanted[table.fields[name].name] = value
    published = table.model.objects.of(dataset)
    rows = published.filter(**wanted)
    if table.model is Friendship and wanted:
        mirrored = {"friend" if name == "user" else "user": value for name, value in wanted.items()}
        return table.model.objects.filter(pk__in=rows.values("pk").union(published.filter(**mirrored).values("pk")))
    if values.get("session"):
        rows = rows.filter(HAS_SESSION)
    if values.keys() & {*table.references, "user", "session"} and table.key[0] not in values:
        # Asked for these in the order of the key, the database would walk the whole of the key's index.
        return table.model.objects.filter(pk__in=rows.values("pk"))
    return rows


def after(table: Table, key: Sequence[Any]) -> Q:
    """The rows that follow this stored key, in a form that the index serves."""
    (name, value), *rest = reversed(list(zip(table.stored_key, key, strict=True)))
    later = Q(**{f"{name}__gt": value})
    for name, value in rest:
        later = Q(**{f"{name}__gte": value}) & (Q(**{f"{name}__gt": value}) | later)
    return later


def as_records(table: Table, rows: Sequence[Any]) -> list[dict[str, Any]]:
    records = [{name: getattr(row, field.attname) for name, field in table.fields.items()} for row in rows]
    for name, model in table.referenced_models.items():
        ids = dict(model.objects.filter(pk__in={record[name] for record in records}).values_list("pk", "key"))
        for record in records:
            record[name] = ids.get(record[name])
    if table.has_profile:
        return [row.profile | record for row, record in zip(rows, records, strict=True)]
    return records


def write_records(dataset: Dataset, table: Table, records: Sequence[Mapping[str, Any]]) -> Report:
    """Add or update. A column that a record leaves out keeps its stored value. A fault's line is its record's index."""
    import pandas as pd

    from socialrec.datasets.importing.batches import Batch, Origin, as_text
    from socialrec.datasets.importing.engine import Import
    from socialrec.datasets.posted_rows import write_plain

    cells = [dict.fromkeys(table.required, "") | {name: as_text(row[name]) for name in row} for row in records]
    if written := write_plain(dataset, table, cells):
        return Report(tables={table.kind: written})
    refuse_during_import(dataset)
    batch = Batch(table, Origin("", decimal_mark="."), pd.DataFrame(cells, dtype="str"))
    return Import(dataset).run([batch] if records else [])


def delete_keys(dataset: Dataset, table: Table, keys: Sequence[Mapping[str, str]]) -> int:
    """Returns how many of the rows there were. Deleting a person erases them."""
    with changing(dataset):
        if table.model not in (Person, Item):
            parts = slices(_stored_rows(dataset, table, keys))
            return sum(table.model.objects.filter(pk__in=some).delete()[0] for some in parts)
        found = find_named(dataset, table, [key["id"] for key in keys])
        if table.model is Item:
            delete_items(dataset, found)
        else:
            for person in found:
                erase_person(dataset, person)
            bar(dataset, {key["id"] for key in keys})
        return len(found)


def _stored_rows(dataset: Dataset, table: Table, keys: Sequence[Mapping[str, str]]) -> list[int]:
    """The primary keys of the rows with these keys. A friendship is found either way round."""
    columns: list[list[Any]] = []
    for name in table.key:
        values: list[Any] = [key[name] for key in keys]
        if model := table.referenced_models.get(name):
            values = list(map(row_sql.primary_keys(model, dataset, set(values)).get, values))
        columns.append(values)
    wanted = {key for key in zip(*columns, strict=True) if None not in key}
    if table.model is Friendship:
        wanted |= {key[::-1] for key in wanted}
    found = row_sql.find(table.model, dataset, table.stored_key, list(wanted), ["id", *table.stored_key])
    return [row["id"] for row in found.values()]

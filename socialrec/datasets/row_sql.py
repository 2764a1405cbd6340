"""A few rows of any table, in SQL: the ORM would take longer to build each query than the database to answer it."""

import json
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from functools import cache
from typing import Any

from django.db import connection, models

from socialrec.datasets.models import Dataset, Row
from socialrec.datasets.slicing import slices

KEYS_PER_QUERY = 100  # SQLite allows a UNION 500 parts. Bound
Values = dict[str, Any]  # by the database's column. Times are naive UTC


def find(
    model: type[Row], dataset: Dataset, key: list[str], keys: list[tuple[Any, ...]], columns: Sequence[str] = ()
) -> dict[tuple[Any, ...], Values]:
    """By their key, the stored rows that have these keys, with all their columns unless some are named."""
    fields, columns = _fields(model), columns or list(_fields(model))
    matches = " AND ".join(f'"{name}" = %s' for name in key)
    # Told which dataset, PostgreSQL takes one that its statistics lack to be empty, and walks any index of it.
    in_dataset = f"dataset_id = (SELECT {dataset.pk:d})"
    one = f"SELECT {_listed(columns)} FROM {model._meta.db_table} WHERE {in_dataset} AND {matches}"
    rows = []
    for some in slices(keys, KEYS_PER_QUERY):
        with connection.cursor() as cursor:
            # Each part is a look-up in the unique index, whatever the planner thinks of the table.
            cursor.execute(" UNION ALL ".join([one] * len(some)), [value for values in some for value in values])
            rows += [
                {name: _read(value, fields[name]) for name, value in zip(columns, row, strict=True)}
                for row in cursor.fetchall()
            ]
    return {tuple(row[name] for name in key): row for row in rows}


def primary_keys(model: type[Row], dataset: Dataset, ids: Iterable[str]) -> dict[str, int]:
    """Of those people, or items, that are stored."""
    found = find(model, dataset, ["key"], [(one,) for one in ids], ["id", "key"])
    return {row["key"]: row["id"] for row in found.values()}


def insert(model: type[Row], dataset: Dataset, rows: list[Values], ignore_conflicts: bool = False) -> list[int]:
    """Under the next revision, with defaults for the columns that a row lacks. Returns the new primary keys, rising."""
    if not rows:
        return []
    blank = {name: field.get_default() for name, field in _fields(model).items() if not field.primary_key}
    blank |= {"dataset_id": dataset.pk, "revision": dataset.revision + 1}
    marks = ", ".join([f"({', '.join(['%s'] * len(blank))})"] * len(rows))
    ending = "ON CONFLICT DO NOTHING" if ignore_conflicts else ""
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {model._meta.db_table} ({_listed(list(blank))}) VALUES {marks} {ending} RETURNING id",
            [_parameter(value) for row in rows for value in (blank | row).values()],
        )
        return sorted(pk for (pk,) in cursor.fetchall())


def update(model: type[models.Model], pk: int, values: Values) -> None:
    changes = ", ".join(f'"{name}" = %s' for name in values)
    with connection.cursor() as cursor:
        cursor.execute(
            f"UPDATE {model._meta.db_table} SET {changes} WHERE id = %s", [*map(_parameter, values.values()), pk]
        )


@cache
def _fields(model: type[Row]) -> "dict[str, models.Field[Any, Any]]":
    return {field.attname: field for field in model._meta.concrete_fields}


def _listed(columns: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in columns)


def _read(value: Any, field: "models.Field[Any, Any]") -> Any:
    if isinstance(value, datetime):
        return value.replace(tzinfo=None)
    return json.loads(value) if isinstance(field, models.JSONField) else value


def _parameter(value: Any) -> Any:
    if isinstance(value, datetime):
        return connection.ops.adapt_datetimefield_value(value.replace(tzinfo=UTC))
    return json.dumps(value) if isinstance(value, dict) else value

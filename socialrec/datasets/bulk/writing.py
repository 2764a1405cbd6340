"""Frames into rows. Columns are named after the model's fields, and references are primary keys."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from django.db import connection, models, transaction

from socialrec.datasets.bulk import cells
from socialrec.datasets.bulk.cells import Field, quote

CONVERTED_ROWS = 50_000


def insert_frame(
    model: type[models.Model], frame: pd.DataFrame, ignore_conflicts: bool = False, **constants: Any
) -> int:
    """Insert in one transaction, and return how many rows went in.

    A field that is no column takes its value from `constants`, or its default.
    """
    fields = cells.fields_of(model, frame.columns)
    blank = model(**constants)
    shared = {
        field: value
        for field in model._meta.concrete_fields
        if field not in fields and not field.primary_key and (value := field.pre_save(blank, add=True)) is not None
    }
    target = f"{quote(model._meta.db_table)} ({', '.join(quote(field.column) for field in [*shared, *fields])})"
    values = [field.get_db_prep_save(value, connection) for field, value in shared.items()]
    marks = ("%s, " if connection.vendor == "postgresql" else "?, ") * len(shared)
    ending = "WHERE true ON CONFLICT DO NOTHING" if ignore_conflicts else ""
    inserted = 0
    with transaction.atomic(savepoint=False):
        for part in _slices(frame):
            if connection.vendor == "postgresql" and not ignore_conflicts:
                _copy(target, shared, part, fields)
                inserted += len(part)
                continue
            for given, params in cells.as_subqueries(part, fields):
                insert = f"{_verb('INSERT')} INTO {target} SELECT {marks}* FROM {given} {ending}"
                inserted += cells.execute(insert, values + params).rowcount
    return inserted


def update_frame(model: type[models.Model], frame: pd.DataFrame) -> None:
    """Set the other columns on the rows whose primary keys are in the first."""
    key, *others = fields = cells.fields_of(model, frame.columns)
    changes = ", ".join(f"{quote(field.column)} = column{number}" for number, field in enumerate(others, 2))
    update = f"{_verb('UPDATE')} {quote(model._meta.db_table)} SET {changes}"
    with transaction.atomic(savepoint=False):
        for part in _slices(frame):
            for given, params in cells.as_subqueries(part, fields):
                cells.execute(f"{update} FROM {given} WHERE {quote(key.column)} = column1", params)


def delete_rows(model: type[models.Model], primary_keys: np.ndarray) -> int:
    """Delete in one transaction, with no cascade and no signals. Returns how many rows there were."""
    key = model._meta.pk
    delete = f"DELETE FROM {quote(model._meta.db_table)} WHERE {quote(key.column)}"
    deleted = 0
    with transaction.atomic(savepoint=False):
        for part in _slices(pd.DataFrame({key.name: primary_keys})):
            for given, params in cells.as_subqueries(part, [key]):
                deleted += cells.execute(f"{delete} IN (SELECT column1 FROM {given})", params).rowcount
    return deleted


def _verb(verb: str) -> str:
    """To undo one failed statement, SQLite would copy every page that it touches. We undo the whole transaction."""
    return f"{verb} OR FAIL" if connection.vendor == "sqlite" else verb


def _slices(frame: pd.DataFrame) -> Iterator[pd.DataFrame]:
    return (frame.iloc[start : start + CONVERTED_ROWS] for start in range(0, len(frame), CONVERTED_ROWS))


def _copy(target: str, shared: dict[Field, Any], frame: pd.DataFrame, fields: list[Field]) -> None:
    arrays = [pa.repeat(cells.to_wire(pd.Series([value]), field)[0], len(frame)) for field, value in shared.items()]
    arrays += [cells.to_wire(frame[name], field) for name, field in zip(frame.columns, fields, strict=True)]
    text = pa.BufferOutputStream()
    # Arrow quotes every string and leaves a null bare, which is just how COPY tells them apart.
    table = pa.table(arrays, names=[""] * len(arrays))
    pyarrow.csv.write_csv(table, text, pyarrow.csv.WriteOptions(include_header=False))
    with (
        connection.cursor() as cursor,
        connection.wrap_database_errors,
        cursor.copy(f"COPY {target} FROM STDIN (FORMAT csv)") as copy,
    ):
        copy.write(memoryview(text.getvalue()))

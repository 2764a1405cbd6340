"""How a model field's values travel: as Arrow arrays on our side, and as plain values on the database's."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from django.db import connection, models

Field = models.Field
TIMESTAMP = pa.timestamp("us")
# One statement for many rows halves SQLite's time; beyond a few hundred there is nothing more to gain.
SQLITE_ROWS = 250
POSTGRES_ROWS = 20_000
_WIRE_TYPES = [
    (models.BigAutoField, pa.int64()),
    (models.AutoField, pa.int32()),
    (models.IntegerField, pa.int64()),
    (models.FloatField, pa.float64()),
    (models.BooleanField, pa.bool_()),
    (models.BinaryField, pa.large_binary()),
]


def quote(name: str | None) -> str:
    return connection.ops.quote_name(str(name))


def fields_of(model: type[models.Model], names: Sequence[str] | pd.Index) -> list[Field]:
    by_name = {name: field for field in model._meta.concrete_fields for name in (field.name, field.attname)}
    return [by_name[name] for name in names]


def travels_as_text(field: Field) -> bool:
    """Arrow converts these a column at a time, where the drivers would call Python for each value."""
    return isinstance(field, models.DateTimeField | models.JSONField)


def wire_type(field: Field) -> pa.DataType:
    if isinstance(field, models.ForeignKey):
        field = field.target_field
    return next((wire for kind, wire in _WIRE_TYPES if isinstance(field, kind)), pa.large_string())


def to_wire(column: pd.Series, field: Field) -> pa.Array:
    if isinstance(field, models.JSONField):
        column = column.map(json.dumps)
    if isinstance(field, models.BinaryField) and connection.vendor == "postgresql":
        return pa.array([None if value is None else "\\x" + value.hex() for value in column], pa.large_string())
    if isinstance(field, models.DateTimeField):
        # The spelling must be Django's, because SQLite compares times as text.
        text = pa.array(column).cast(TIMESTAMP, safe=False).cast(pa.large_string())
        return pc.replace_substring(text, ".000000", "")
    return pa.array(column).cast(wire_type(field))


def from_wire(values: pa.Array, field: Field) -> pa.Array:
    if not isinstance(field, models.DateTimeField):
        return values
    return (pc.replace_substring(values, "+00", "") if connection.vendor == "postgresql" else values).cast(TIMESTAMP)


def as_subqueries(frame: pd.DataFrame, fields: Sequence[Field]) -> Iterator[tuple[str, list[Any]]]:
    """The frame in slices, each as SQL and parameters for a table `given` with `column1`, `column2` and so on."""
    arrays = [to_wire(frame[name], field) for name, field in zip(frame.columns, fields, strict=True)]
    if connection.vendor == "postgresql":
        lists = ", ".join(f"%s::{field.cast_db_type(connection)}[]" for field in fields)
        names = ", ".join(f"column{number}" for number in range(1, len(fields) + 1))
        for start in range(0, len(frame), POSTGRES_ROWS):
            yield f"unnest({lists}) AS given ({names})", [_literal(a[start : start + POSTGRES_ROWS]) for a in arrays]
        return
    cells = np.empty((len(frame), len(arrays)), dtype=object)
    for position, array in enumerate(arrays):
        # A missing number becomes NaN, which SQLite stores as NULL.
        cells[:, position] = array.to_numpy(zero_copy_only=False)
    row = f"({','.join('?' * len(arrays))})"
    for start in range(0, len(frame), SQLITE_ROWS):
        part = cells[start : start + SQLITE_ROWS]
        yield f"(VALUES {','.join([row] * len(part))}) AS given", part.ravel().tolist()


def _literal(values: pa.Array) -> str:
    """A PostgreSQL array. The driver would build it ten times more slowly, a value at a time."""
    text = pc.replace_substring_regex(values.cast(pa.large_string()), r'["\\]', r"\\\0")
    return "{" + ",".join("NULL" if value is None else f'"{value}"' for value in text.to_pylist()) + "}"


def execute(sql: str, params: Sequence[Any]) -> Any:
    """Run on the driver's own cursor: Django's would search each long statement for its placeholders."""
    connection.ensure_connection()
    with connection.wrap_database_errors:
        return connection.connection.execute(sql, params)

"""Rows into frames.

References come as primary keys, times as naive UTC, and a number column that holds a NULL as floats with NaN.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import pandas as pd
import pyarrow as pa
from django.core.exceptions import EmptyResultSet
from django.db import connection, models
from django.db.models import F, Max, Min
from django.db.models.functions import Cast

from socialrec.datasets.bulk import cells
from socialrec.datasets.bulk.cells import Field, quote
from socialrec.datasets.models import Dataset, Row
from socialrec.datasets.snapshots import snapshot
from socialrec.datasets.tables import tables

FETCHED_ROWS = 10_000
# Passing over so many rows of other datasets takes as long as finding one row through an index.
ROWS_PER_LOOKUP = 10


def whole_table(model: type[Row], dataset: Dataset) -> models.QuerySet[Any]:
    """`model.objects.of(dataset)`, for reading every row. Through an index, SQLite would jump about the file."""
    rows = sum(dataset.counts.get(kind, 0) for kind, table in tables().items() if table.model is model)
    if connection.vendor == "sqlite" and rows:
        first, last = (model.objects.aggregate(end=end("pk", default=0))["end"] for end in (Min, Max))
        if last - first > 2 * rows:  # Only then is it worth a pass over the index, to find the dataset's own stretch.
            own = model.objects.filter(dataset=dataset)
            first, last = own.aggregate(first=Min("pk", default=0), last=Max("pk", default=0)).values()
        if last - first < ROWS_PER_LOOKUP * rows:
            stretch = model.objects.filter(pk__range=(first, last), revision__lte=dataset.revision)
            return stretch.alias(unindexed=F("dataset") + 0).filter(unindexed=dataset.pk)
    return model.objects.of(dataset)


def read_frame(queryset: models.QuerySet[Any, Any], columns: Sequence[str]) -> pd.DataFrame:
    """The queryset's rows. A column is anything that `values_list` takes by name."""
    fields = _output_fields(queryset, columns)
    with snapshot():  # outside a transaction, a server-side cursor does not survive PgBouncer
        return _frame(_fetch(queryset, columns, fields), columns, fields)


def read_chunks(
    queryset: models.QuerySet[Any, Any], columns: Sequence[str], rows: int = FETCHED_ROWS
) -> Iterator[pd.DataFrame]:
    """As `read_frame`, about so many rows at a time. Use it inside a `snapshot`."""
    fields = _output_fields(queryset, columns)
    fetched = _fetch(queryset, columns, fields)
    for first in fetched:
        yield _frame(chain([first], islice(fetched, max(rows // FETCHED_ROWS - 1, 0))), columns, fields)


def find_rows(
    model: type[models.Model],
    owner: models.Model,
    keys: pd.DataFrame,
    columns: Sequence[str],
    within: str = "dataset_id",
) -> pd.DataFrame:
    """The owner's rows, staged ones included, that have these keys. Each key costs one look-up in the index."""
    keyed_by, fields = cells.fields_of(model, keys.columns), cells.fields_of(model, columns)
    selected = ", ".join(
        f"CAST({quote(field.column)} AS text)" if cells.travels_as_text(field) else quote(field.column)
        for field in fields
    )
    matches = " AND ".join(f"{quote(field.column)} = column{n}" for n, field in enumerate(keyed_by, 1))
    source = f"{quote(model._meta.db_table)} WHERE {within} = {owner.pk:d} AND {matches}"
    # Both forms keep the planner from scanning the table, which it may think is as small as before the import.
    if connection.vendor == "postgresql":
        query = f"SELECT found.* FROM {{}}, LATERAL (SELECT {selected} FROM {source} OFFSET 0) AS found"
    else:
        query = f"SELECT {selected} FROM {{}} CROSS JOIN {source}"
    parts = cells.as_subqueries(keys, keyed_by)
    return _frame((cells.execute(query.format(given), params).fetchall() for given, params in parts), columns, fields)


def _output_fields(queryset: models.QuerySet[Any, Any], columns: Sequence[str]) -> list[Field]:
    query = queryset.query.chain()
    return [query.resolve_ref(name).output_field for name in columns]


def _fetch(queryset: models.QuerySet[Any, Any], columns: Sequence[str], fields: list[Field]) -> Iterator[list[Any]]:
    selected = [
        Cast(name, models.TextField()) if cells.travels_as_text(field) else name
        for name, field in zip(columns, fields, strict=True)
    ]
    try:
        sql, params = queryset.values_list(*selected).query.sql_with_params()
    except EmptyResultSet:
        return
    with connection.chunked_cursor() as cursor:
        cursor.execute(sql, params)
        while rows := cursor.fetchmany(FETCHED_ROWS):
            yield rows


def _frame(fetched: Iterable[list[Any]], columns: Sequence[str], fields: list[Field]) -> pd.DataFrame:
    row_type = pa.struct([(name, cells.wire_type(field)) for name, field in zip(columns, fields, strict=True)])
    parts: list[list[pa.Array]] = [[cells.from_wire(pa.array([], cells.wire_type(f)), f)] for f in fields]
    for rows in fetched:
        for part, values, field in zip(parts, pa.array(rows, row_type).flatten(), fields, strict=True):
            part.append(cells.from_wire(values, field))
    frame = {}
    for name, field in zip(columns, fields, strict=True):
        column = pa.chunked_array(parts.pop(0)).to_pandas()
        is_json = isinstance(field, models.JSONField)
        frame[name] = column.astype(object).map(json.loads, na_action="ignore") if is_json else column
    return pd.DataFrame(frame, copy=False)

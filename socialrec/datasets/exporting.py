"""A table's rows as a file has them, a piece at a time."""

from collections.abc import Iterator

import pandas as pd
from django.db.models import QuerySet

from socialrec.datasets import bulk
from socialrec.datasets.files.writing import csv_pieces
from socialrec.datasets.models import Dataset, Row, key_fields
from socialrec.datasets.tables import Table


def table_csv(dataset: Dataset, table: Table) -> Iterator[str]:
    """Use it inside a `snapshot`, with the dataset as of that moment."""
    return csv_pieces(_frames(dataset, table))


def _frames(dataset: Dataset, table: Table) -> Iterator[pd.DataFrame]:
    rows = table.model.objects.of(dataset).order_by(*(field.attname for field in key_fields(table.model)))
    attributes = _attribute_names(rows) if table.has_profile else []
    yield pd.DataFrame(columns=[*table.fields, *attributes])
    if not rows.exists():
        return
    ids = {model: _ids(model, dataset) for model in set(table.references.values())}
    for chunk in bulk.read_chunks(
        rows, [field.name for field in table.fields.values()] + ["profile"] * table.has_profile
    ):
        columns = {name: chunk[field.name].array for name, field in table.fields.items()}
        columns |= {name: ids[model].reindex(chunk[name]).array for name, model in table.references.items()}
        yield pd.DataFrame(columns | {name: [row.get(name) for row in chunk["profile"]] for name in attributes})


def _attribute_names(people: QuerySet[Row]) -> list[str]:
    chunks = bulk.read_chunks(people, ["profile"])
    return sorted({name for chunk in chunks for profile in chunk["profile"] for name in profile})


def _ids(model: type[Row], dataset: Dataset) -> pd.Series:
    return bulk.read_frame(model.objects.of(dataset), ["id", "key"]).set_index("id")["key"]

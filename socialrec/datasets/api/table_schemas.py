"""The OpenAPI description of a table's rows."""

from typing import Any

from django.db import models

from socialrec.datasets import limits
from socialrec.datasets.tables import Table

Schema = dict[str, Any]
TYPES: list[tuple[Any, Schema]] = [
    (models.BooleanField, {"type": "boolean"}),
    (models.IntegerField, {"type": "integer"}),
    (models.FloatField, {"type": "number"}),
    (models.DateTimeField, {"type": "string", "format": "date-time"}),
]


def row_schema(table: Table, required: list[str]) -> Schema:
    return {
        "type": "object",
        "properties": {name: _value_schema(field) for name, field in table.fields.items()},
        "required": required,
        "additionalProperties": {"type": "string"} if table.has_profile else False,
    }


def one_or_many(row: Schema) -> Schema:
    return {"oneOf": [row, {"type": "array", "items": row, "maxItems": limits.ROWS_PER_REQUEST}]}


def page_schema(table: Table) -> Schema:
    results = {"type": "array", "items": row_schema(table, table.key)}
    properties = {"results": results, "next": {"type": "string", "nullable": True}}
    return {"type": "object", "properties": properties, "required": ["results", "next"]}


def _value_schema(field: models.Field) -> Schema:
    schema = next((schema for kind, schema in TYPES if isinstance(field, kind)), {"type": "string"})
    if field.choices:
        schema = schema | {"enum": [name for name, _ in field.flatchoices] + [""] * field.blank}
    return schema | {"nullable": True} if field.null else schema

"""Plain SQL for the read path, where building an ORM query costs ten times more than running it."""

from collections.abc import Iterable
from typing import Any

import orjson
from django.db import connection


def select(sql: str, *params: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return cursor.fetchall()


def among(keys: Iterable[int]) -> str:
    """Whole numbers as the operand of IN. Written out, because the databases limit the number of parameters."""
    return f"({','.join(map(str, map(int, keys))) or 'NULL'})"


def decoded(value: str | None) -> Any:
    """A JSON column, which both databases hand to Django as text."""
    return orjson.loads(value) if value else {}

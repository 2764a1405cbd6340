"""What a file's name and its headers say about its contents."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from socialrec.datasets.tables import Column, Table, tables

COPY_NUMBER = re.compile(r"\s*\(\d+\)$")  # as in "ratings (2)", from a second download


def plain(name: str) -> str:
    """`User ID`, `userID` and `user_id` are one name."""
    return re.sub(r"[\W_]+", "", name.casefold())


def spellings(column: Column) -> list[str]:
    return [plain(name) for name in (column.name, *column.aliases.split())]


@cache
def _known_headers() -> frozenset[str]:
    names = (name for table in tables().values() for column in table.columns for name in spellings(column))
    return frozenset([*names, "candidate", "pcontent", "icontent"])


def count_known(cells: Iterable[str]) -> int:
    return len({plain(cell) for cell in cells if len(cell) < 100} & _known_headers())


def table_named(title: str) -> Table | None:
    name = plain(COPY_NUMBER.sub("", title))
    for table in tables().values():
        if name in map(plain, [table.kind, table.kind.removesuffix("s"), *table.aliases.split()]):
            return table
    return None


def match_columns(columns: Iterable[Column], headers: Sequence[str]) -> dict[str, str]:
    """Each header that means a column, with the column's name. A column's own name beats its aliases."""
    by_name = {plain(header): header for header in reversed(headers)}
    matched: dict[str, str] = {}
    for column in columns:
        found = [by_name[name] for name in spellings(column) if name in by_name and by_name[name] not in matched]
        if found:
            matched[found[0]] = column.name
    return matched


def table_fitting(headers: Sequence[str]) -> Table | None:
    """The one table that has a place for each of these columns and needs no other."""
    fitting = []
    for table in tables().values():
        matched = match_columns(table.columns, headers)
        if len(matched) == len(headers) and set(table.required) <= set(matched.values()):
            fitting.append(table)
    return fitting[0] if len(fitting) == 1 else None

"""JSON into events, by the rules of an import. Ordinary values are read without pandas, which costs milliseconds."""

import re
import secrets
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from socialrec.datasets.importing.report import SHOWN, Fault, ImportRefused
from socialrec.datasets.tables import ID_LENGTH, NEEDS_ACTOR, Column, tables

EVENTS = tables()["events"]
ISO_TIME = re.compile(r"[12]\d{3}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?")
EPOCH = datetime(1970, 1, 1)
UNUSUAL = object()  # in place of a value that is left to the import's parser


class PostedEvent(NamedTuple):
    """In the order of the table's columns."""

    user: str
    item: str
    type: str
    session: str
    time: datetime  # naive UTC
    times: int  # the column `count`, a name that a tuple has for a method
    request: str
    key: str


def read_events(records: Sequence[Mapping[str, Any]]) -> list[PostedEvent]:
    """Raises `ImportRefused`, with each fault's line as its record's index."""
    faults: list[Fault] = []
    columns = {column.name: _read_column(records, column, faults) for column in EVENTS.columns}
    for name in EVENTS.required:
        faults += [Fault("", "A value is required.", n, name) for n, value in enumerate(columns[name]) if value == ""]
    actors = enumerate(zip(columns["user"], columns["session"], strict=True))
    faults += [Fault("", NEEDS_ACTOR, n, "user") for n, actor in actors if actor == ("", "")]
    if faults:
        raise ImportRefused(*sorted(faults, key=lambda fault: fault.line or 0)[:SHOWN])
    now = datetime.now(UTC).replace(tzinfo=None)
    columns["time"] = [moment or now for moment in columns["time"]]
    # Ids that rise with time go to the end of their index. The letter keeps a spreadsheet from seeing a number.
    prefix = f"e{time.time_ns() // 1000:014x}{secrets.token_hex(5)}"
    columns["id"] = [key or f"{prefix}{number:04x}" for number, key in enumerate(columns["id"])]
    return list(map(PostedEvent._make, zip(*columns.values(), strict=True)))


def _read_column(records: Sequence[Mapping[str, Any]], column: Column, faults: list[Fault]) -> list[Any]:
    read = {"time": _time, "integer": _count}.get(column.type, _name)
    given = [record.get(column.name) for record in records]
    absent = column.when_absent
    values = [absent if value is None or value == "" else read(value) for value in given]
    if UNUSUAL in values:
        unusual = {number: given[number] for number, value in enumerate(values) if value is UNUSUAL}
        for number, value in _as_an_import_reads(unusual, column, faults).items():
            values[number] = value
    return values


def _name(value: Any) -> Any:
    if type(value) is str and len(value) <= ID_LENGTH and "\r" not in value:
        return value.strip()
    if type(value) is int or (type(value) is float and value.is_integer() and abs(value) < 2**53):
        return str(int(value))
    return UNUSUAL


def _count(value: Any) -> Any:
    if type(value) is str and len(value) < 10 and value.isascii() and value.isdecimal():
        return int(value)
    return value if type(value) is int and 0 <= value < 2**31 else UNUSUAL


def _time(value: Any) -> Any:
    if type(value) is str and ISO_TIME.fullmatch(value):
        with suppress(ValueError):
            moment = datetime.fromisoformat(value)
            return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    # Unix times from 2001 to 2096, in seconds and in milliseconds.
    if type(value) in (int, float) and 1e9 <= value < 4e9:
        return EPOCH + timedelta(seconds=value)
    if type(value) in (int, float) and 1e12 <= value < 4e12:
        return EPOCH + timedelta(milliseconds=value)
    return UNUSUAL


def _as_an_import_reads(given: dict[int, Any], column: Column, faults: list[Fault]) -> dict[int, Any]:
    import pandas as pd

    from socialrec.datasets.importing.batches import Origin, as_text
    from socialrec.datasets.importing.report import excerpt
    from socialrec.datasets.importing.values import parse_column

    nested = [number for number, value in given.items() if isinstance(value, dict | list)]
    faults += [Fault("", "Expected text, a number, true, false or null.", number, column.name) for number in nested]
    cells = {number: as_text(value) for number, value in given.items() if not isinstance(value, dict | list)}
    if not cells:
        return {}
    text = pd.Series(cells, dtype="str", name=column.name)
    values, checks = parse_column(text, column, Origin("", decimal_mark="."))
    found = [
        Fault("", cause.format(excerpt(cells[number])), number, column.name)
        for failing, cause in checks
        for number in text.index[failing].tolist()
    ]
    faults += found
    if found:
        return {}
    if column.type == "time":
        values_read = [None if moment is pd.NaT else moment.to_pydatetime() for moment in values]
    else:
        values_read = (values.astype(int) if column.type == "integer" else values).tolist()
    return dict(zip(cells, values_read, strict=True))

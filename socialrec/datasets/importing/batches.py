"""The one form in which rows reach an import, whether from a file, a request or a frame."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, time
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from socialrec.datasets.choices import ReadAs
from socialrec.datasets.importing.report import Fault, ImportRefused, excerpt
from socialrec.datasets.tables import Table

NAME_CHARACTERS = 1000
FRAME_ROWS = 250_000
Broken = list[tuple[Fault, list[str]]]  # lines that are no row, with their cells
SEPARATOR = "|"  # between several values in one cell


@dataclass(eq=False)
class Origin:
    """A file, and how it spells its values. What is not known at first is learned from the first telling value."""

    name: str
    headers: Mapping[str, str] = field(default_factory=dict)  # our name of a column to the file's
    decimal_mark: str | None = None
    likely_decimal_mark: str = "."  # for when no value tells, as in 1.234
    day_first: bool | None = None
    literal_ids: set[str] = field(default_factory=set)  # the headers under which 7.0 is not 7
    small_times: dict[str, str] = field(default_factory=dict)  # by column, the unit of times such as 45000
    read_as: ReadAs = field(default_factory=ReadAs)
    has_parallel_edges: bool = False  # whether the weights of a link that recurs add up
    ids_are_addresses: bool = False  # of people, as on a sign-up sheet
    skipped_at: int = 0  # for mended rows, the revision that the rest of their file was published as

    def fault(self, line: int, column: str, cause: str) -> Fault:
        return Fault(self.name, cause, int(line), self.headers.get(column, column))

    def ambiguity(self, values: pd.Series, question: str, asks: str = "") -> ImportRefused:
        """Stop at the first of `values`, part of a batch's column, rather than guess."""
        fault = self.fault(values.index[0], str(values.name), f"{excerpt(values.iloc[0])} {question}")
        return ImportRefused(replace(fault, asks=asks))


@dataclass
class Batch:
    table: Table
    origin: Origin
    cells: pd.DataFrame  # text under the table's column names, by line number; NaN keeps a stored value
    raw: pd.DataFrame | None = None  # the same lines under the file's own headers
    broken: Broken = field(default_factory=list)
    is_implied: bool = False  # by a file of another kind, and so no reason to replace this table
    both_ways: pd.Series | None = None  # which rows are undirected edges, in a table of one-way rows


def frame_batches(table: Table, frame: pd.DataFrame) -> Iterator[Batch]:
    origin = Origin(table.kind, decimal_mark=".")
    for start in range(0, len(frame) or 1, FRAME_ROWS):
        part = frame.iloc[start : start + FRAME_ROWS]
        cells = pd.DataFrame({name: text_column(part[name]) for name in part})
        yield Batch(table, origin, cells.set_axis(np.arange(len(part)) + start + 2))


def text_column(values: pd.Series | list[Any]) -> pd.Series:
    """Values of any type, spelled as in a clean file."""
    try:
        text = pa.array(values, from_pandas=True).cast(pa.large_string())
    except (pa.ArrowException, OverflowError, UnicodeError):
        text = pa.array([as_text(value) for value in values], pa.large_string())
    return text.fill_null("").to_pandas()


def as_name(text: str) -> str:
    """A header or a file's name, fit to be stored in a report."""
    return as_text(text[:NAME_CHARACTERS]).replace("\x00", "")


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()  # JSON may hold half a character
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim):
        return SEPARATOR.join(map(as_text, value))
    if isinstance(value, set | frozenset):
        return SEPARATOR.join(sorted(map(as_text, value)))
    if value is None or value is pd.NA or value != value:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    return value.isoformat() if isinstance(value, date | time) else str(value)

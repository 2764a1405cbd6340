"""Rows of cells, from a text file or a workbook, into a header and the rows below it."""

import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from statistics import median_low

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from socialrec.datasets.files.names import count_known
from socialrec.datasets.files.sheets import SAMPLE_ROWS, Rows, Sheet
from socialrec.datasets.files.text import BLOCK_BYTES, SAMPLE_BYTES
from socialrec.datasets.importing.report import Fault

CELLS = pa.large_list(pa.large_string())
TITLE_ROWS = 30  # how far down the header may be
COMMENT_MARKS = ("#", "%")
NUMBER = re.compile(r"[+-]?[\d.,]+")
TOTAL = re.compile(r"((grand )?totals?|sum|合计|总计):?", re.IGNORECASE)
UNNAMED = re.compile(r"column \d+")


@dataclass
class Grid:
    rows: pa.LargeListArray
    lines: np.ndarray
    broken: list[tuple[Fault, list[str]]] = field(default_factory=list)

    def widths(self) -> np.ndarray:
        """Per row, the cells up to the last that is not empty."""
        cells, owners = self.rows.flatten(), pc.list_parent_indices(self.rows).to_numpy()
        filled = np.flatnonzero(pc.not_equal(pc.utf8_trim_whitespace(cells), ""))
        widths = np.zeros(len(self.rows), np.int64)
        np.maximum.at(widths, owners[filled], filled - self.rows.offsets.to_numpy()[owners[filled]] + 1)
        return widths


@dataclass(frozen=True)
class Top:
    """What precedes the data."""

    headers: list[str]
    first_line: int  # of the data
    has_header: bool = True
    comments: tuple[str, ...] = ()


class GridSheet(Sheet):
    header_row: bool | None = None  # the user's word on whether there is one

    def set_header_row(self, header_row: bool | None) -> None:
        self.header_row = header_row
        for name in ("top", "sample"):
            vars(self).pop(name, None)

    @abstractmethod
    def grids(self, block_bytes: int) -> Iterator[Grid]: ...

    @cached_property
    def top(self) -> Top:
        rows: list[tuple[int, list[str]]] = []
        for grid in self.grids(SAMPLE_BYTES):
            widths = grid.widths()
            filled = np.flatnonzero(widths)[:SAMPLE_ROWS]
            for position in filled:
                self.check_width(widths[position], int(grid.lines[position]))
            rows += zip(grid.lines[filled].tolist(), grid.rows.take(filled).to_pylist(), strict=True)
            if len(rows) >= SAMPLE_ROWS or (self.file.bytes_read > 2 * SAMPLE_BYTES and len(rows) > 1):
                break
        top = _find_top(rows, self.header_row)
        self.has_header, self.comments = top.has_header, top.comments
        self.header_line = top.first_line - top.has_header
        return top

    def rows(self, block_bytes: int = BLOCK_BYTES) -> Iterator[Rows]:
        top = self.top
        for grid in self.grids(block_bytes):
            yield self._below_top(grid, top)

    def _below_top(self, grid: Grid, top: Top) -> Rows:
        width, widths = len(top.headers), grid.widths()
        starts, lengths = grid.rows.offsets.to_numpy()[:-1], pc.list_value_length(grid.rows).to_numpy()
        is_data = (grid.lines >= top.first_line) & (widths > 0)
        needed = max((n for n, name in enumerate(top.headers, 1) if not UNNAMED.fullmatch(name)), default=0)
        misshapen = is_data & ((widths > width) | (lengths < needed))
        broken = [(fault, cells) for fault, cells in grid.broken if (fault.line or 0) >= top.first_line]
        for line, cells in zip(grid.lines[misshapen].tolist(), grid.rows.filter(misshapen).to_pylist(), strict=True):
            cause = f"Expected {width} columns, found {len(cells)}."
            advice = " A cell that holds the separator needs quotes around it." if len(cells) > width else ""
            broken.append((Fault(self.name, cause + advice, line), cells))
        good = is_data & ~misshapen
        flat, starts, lengths = grid.rows.flatten(), starts[good], lengths[good]
        columns = {
            name: flat.take(pa.array(starts + position, mask=lengths <= position)).fill_null("").to_pandas().array
            for position, name in enumerate(top.headers)
        }
        cells = pd.DataFrame(columns, grid.lines[good], copy=False)
        if _ends_in_total(cells):
            fault = Fault(self.name, "This row is a total of those above it.", int(cells.index[-1]))
            cells, broken = cells[:-1], [*broken, (fault, cells.iloc[-1].tolist())]
        return Rows(_without_repeated_header(cells), broken)


def _find_top(rows: list[tuple[int, list[str]]], header_row: bool | None) -> Top:
    """The header is the row with the most names that we know. Titles and comments may stand above it."""
    rows = [(line, [cell.strip() for cell in cells]) for line, cells in rows]
    start = next((n for n, (_, cells) in enumerate(rows) if not cells[0].startswith(COMMENT_MARKS)), len(rows))
    comments = tuple(" ".join(cells) for _, cells in rows[:start])
    filled = [sum(map(bool, cells)) for _, cells in rows]
    usual = median_low(filled[start:] or [0])
    most_known, header = 0, None
    for position, (_, cells) in enumerate(rows[: start + TITLE_ROWS]):
        known = count_known(cells)
        if position < start:  # as in SNAP's "# FromNodeId ToNodeId"
            cells[:] = cells[1:] if cells[0] in COMMENT_MARKS and len(cells) > len(rows[-1][1]) else cells
            could_be = known > 1 and len(cells) == len(rows[-1][1])
        else:
            could_be = known > 1 or known == filled[position] or filled[position] > max(filled[start:position] or [0])
        if could_be and (known > most_known or (known == most_known > 0 and filled[position] > filled[header or 0])):
            most_known, header = known, position
            if position >= start and filled[position] >= usual and not any(cell[:1].isdigit() for cell in cells):
                break  # it is no title, and the data below may hold such words as "owner" or "comment"
    if header is None or header_row is False:
        header = next((n for n in range(start, len(rows)) if filled[n] >= min(usual, 2)), None)
        if header is None:
            return Top([], 1)
        if not (_looks_like_header(rows[header][1], rows[header + 1 :]) if header_row is None else header_row):
            width = max(len(cells) for _, cells in rows[header:])
            return Top([f"column {n + 1}" for n in range(width)], rows[header][0], False, comments)
    return Top(_distinct(rows[header][1]), rows[header][0] + 1, True, comments)


def _looks_like_header(cells: list[str], below: list[tuple[int, list[str]]]) -> bool:
    values = {cell for _, row in below for cell in row}
    return not any(NUMBER.fullmatch(cell) or cell in values for cell in cells if cell)


def _distinct(headers: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for number, header in enumerate(headers, 1):
        seen[header] += 1
        names.append(
            f"column {number}" if not header else header if seen[header] == 1 else f"{header} (again {number})"
        )
    return names


def _ends_in_total(cells: pd.DataFrame) -> bool:
    """The word alone might be somebody's id, so a column must also add up."""
    if cells.empty or not TOTAL.fullmatch(cells.iloc[-1, 0].strip()):
        return False
    numbers = cells.apply(lambda column: pd.to_numeric(column.str.replace(",", "."), errors="coerce")).astype(float)
    return len(cells) > 2 and bool((np.isclose(numbers[:-1].sum(), numbers.iloc[-1]) & (numbers.iloc[-1] != 0)).any())


def _without_repeated_header(cells: pd.DataFrame) -> pd.DataFrame:
    """Files that were joined end to end repeat their header."""
    if len(cells.columns) < 2 or not (cells.iloc[:, 0] == cells.columns[0]).any():
        return cells
    return cells[(cells != list(cells.columns)).any(axis=1)]

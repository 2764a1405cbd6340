"""Rows of cells, from a text file or a workbook, into a header and the rows below it."""

import re
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from socialrec.datasets.files.headers import COMMENT_MARKS, Top, find_top
from socialrec.datasets.files.sheets import SAMPLE_ROWS, Rows, Sheet
from socialrec.datasets.files.text import BLOCK_BYTES, SAMPLE_BYTES
from socialrec.datasets.importing.batches import Broken
from socialrec.datasets.importing.report import Fault

CELLS = pa.large_list(pa.large_string())
TOO_LONG = "A cell that holds the separator needs quotes around it."
TOO_SHORT = "Is the file cut off? An empty cell needs its separator too, to show which one is missing."
TOTAL = re.compile(r"((grand )?totals?|sum|合计|总计):?", re.IGNORECASE)


@dataclass
class Grid:
    rows: pa.LargeListArray
    lines: np.ndarray
    broken: Broken = field(default_factory=list)

    def widths(self) -> np.ndarray:
        """Per row, the cells up to the last that is not empty."""
        cells, owners = self.rows.flatten(), pc.list_parent_indices(self.rows).to_numpy()
        filled = np.flatnonzero(pc.not_equal(pc.utf8_trim_whitespace(cells), ""))
        widths = np.zeros(len(self.rows), np.int64)
        np.maximum.at(widths, owners[filled], filled - self.rows.offsets.to_numpy()[owners[filled]] + 1)
        return widths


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
        top = find_top(rows, self.header_row)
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
        if top.comments or not top.has_header:  # an edge list may have comments anywhere
            is_mark = pc.is_in(grid.rows.flatten().take(starts[is_data]), pa.array(COMMENT_MARKS, pa.large_string()))
            is_data[is_data] = ~is_mark.to_numpy(zero_copy_only=False)
        misshapen = is_data & ((widths > width) | (lengths < width))
        broken = [(fault, cells) for fault, cells in grid.broken if (fault.line or 0) >= top.first_line]
        for line, cells in zip(grid.lines[misshapen].tolist(), grid.rows.filter(misshapen).to_pylist(), strict=True):
            cause = f"Expected {width} columns, found {len(cells)}. "
            advice = TOO_LONG if len(cells) > width else TOO_SHORT
            broken.append((Fault(self.name, cause + advice, line), cells))
        good = is_data & ~misshapen
        flat, starts = grid.rows.flatten(), starts[good]
        columns = {name: flat.take(starts + position).to_pandas().array for position, name in enumerate(top.headers)}
        cells = pd.DataFrame(columns, grid.lines[good], copy=False)
        if _ends_in_total(cells):
            fault = Fault(self.name, "This row is a total of those above it.", int(cells.index[-1]))
            cells, broken = cells[:-1], [*broken, (fault, cells.iloc[-1].tolist())]
        return Rows(_without_repeated_header(cells), broken)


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

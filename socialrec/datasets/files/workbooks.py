"""Excel workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator
from functools import cached_property, reduce
from typing import Any

import numpy as np
import pyarrow as pa
from django.template.defaultfilters import filesizeformat
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from socialrec.datasets import limits
from socialrec.datasets.files.finding import DAMAGED, File
from socialrec.datasets.files.grids import CELLS, Grid, GridSheet
from socialrec.datasets.files.names import count_known, table_named
from socialrec.datasets.files.text import BLOCK_BYTES
from socialrec.datasets.importing.batches import as_text

CELL_ADDRESS = re.compile(rb"""\sr=["']([A-Z]{1,7})(\d{1,10})["']""")
BYTES_PER_CELL = 8  # to make blocks of about as many rows as a text file's


class WorkbookSheet(GridSheet):
    def __init__(self, file: File, workbook: CalamineWorkbook, tab: str) -> None:
        super().__init__(file)
        self.workbook, self.tab = workbook, tab
        is_alone = len(workbook.sheet_names) == 1
        self.name = file.name if is_alone else f"{file.name}/{tab}"
        self.title = tab
        self.is_hidden = workbook.sheets_metadata[workbook.sheet_names.index(tab)].visible != SheetVisibleEnum.Visible

    @cached_property
    def _values(self) -> list[list[Any]]:
        try:
            return self.workbook.get_sheet_by_name(self.tab, load_merged_cells=False).to_python(
                skip_empty_area=False, preserve_errors=True
            )
        except CalamineError as error:
            raise self.file.refused(f"The sheet {self.tab} cannot be read: {error}.") from error

    def grids(self, block_bytes: int) -> Iterator[Grid]:
        step = max(block_bytes // BYTES_PER_CELL // len(self._values[0]), 1) if self._values else 1
        for start in range(0, len(self._values), step):
            rows = [list(map(_cell_text, row)) for row in self._values[start : start + step]]
            yield Grid(pa.array(rows, CELLS), np.arange(len(rows)) + start + 1)


def workbook_sheets(file: File) -> list[WorkbookSheet]:
    content = io.BytesIO()
    for block in file.blocks(BLOCK_BYTES):
        _check_bytes(file, content.tell() + content.write(block))
    try:
        _check_extent(file, zipfile.ZipFile(content))
        content.seek(0)
        workbook = CalamineWorkbook.from_filelike(content)
    except (CalamineError, RuntimeError, *DAMAGED) as error:
        raise file.refused(f"This is not an xlsx workbook, or it is damaged or has a password: {error}.") from error
    sheets = [WorkbookSheet(file, workbook, tab) for tab in workbook.sheet_names]
    shown = [sheet for sheet in sheets if not sheet.is_hidden]
    if shown and not any(table_named(sheet.tab) for sheet in shown):
        # Then ratings.xlsx holds its ratings on the first sheet that is a table, rather than a cover or notes.
        next((sheet for sheet in shown if count_known(sheet.headers) > 1), shown[0]).title = file.plain_name.stem
    return sheets


def _cell_text(cell: Any) -> str:
    return cell.value if isinstance(cell, CellError) else as_text(cell)


def _check_bytes(file: File, size: int) -> None:
    if size > limits.WORKBOOK_BYTES:
        limit = filesizeformat(limits.WORKBOOK_BYTES)
        raise file.refused(f"The workbook unpacks to more than the limit of {limit}. Save it as CSV.")


def _check_extent(file: File, parts: zipfile.ZipFile) -> None:
    """The reader makes room for every cell up to the last in use, so one stray cell far away could exhaust memory."""
    _check_bytes(file, sum(part.file_size for part in parts.infolist()))
    for name in (name for name in parts.namelist() if name.endswith(".xml")):
        width, height, tail = 0, 0, b""
        with parts.open(name) as part:
            while block := part.read(BLOCK_BYTES):
                addresses, tail = CELL_ADDRESS.findall(tail + block), block[-30:]
                width = max([width, *map(_column_number, {letters for letters, _ in addresses})])
                height = max([height, *(int(row) for _, row in addresses)])
        if width * height > limits.WORKBOOK_CELLS:
            raise file.refused(f"A sheet spans more than the limit of {limits.WORKBOOK_CELLS:,} cells. Save it as CSV.")


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - ord("A") + 1, letters, 0)

"""The rows that an import skipped, as a CSV file to mend and import again. `mended` reads it back."""

import codecs
import csv
import json
from collections import defaultdict
from dataclasses import asdict, replace
from typing import IO

import pandas as pd

from socialrec.datasets.choices import ATTRIBUTE
from socialrec.datasets.files.formulas import escaped, typed_ids, unescaped
from socialrec.datasets.files.headers import UNNAMED
from socialrec.datasets.files.names import FAULT_COLUMNS
from socialrec.datasets.importing.batches import Batch, Origin
from socialrec.datasets.importing.spool import Spool
from socialrec.datasets.importing.validation import Checked, faults_of


class BadRows:
    """Each file's rows stand under that file's own header, behind columns that say what is wrong."""

    def __init__(self) -> None:
        self._rows = Spool()
        self._headings: list[tuple[Origin, list[str]]] = []  # of each frame of rows
        self._lines: dict[Origin, set[int]] = defaultdict(set)  # a line may give rows of several tables

    def add(self, batch: Batch, checked: Checked) -> None:
        raw, origin = batch.cells if batch.raw is None else batch.raw, batch.origin
        causes = defaultdict(list)
        for fault in faults_of(batch, checked):
            if fault.line not in self._lines[origin]:
                causes[fault.line or 0].append(f"{fault.column}: {fault.cause}" if fault.column else fault.cause)
        self._lines[origin] = set(causes)
        failing = raw[raw.index.isin(causes)].copy()
        # Whether 7.0 is the id 7 shows only in the whole column.
        for header in (origin.headers[name] for name in batch.table.ids if origin.headers.get(name) in failing):
            failing[header] = typed_ids(failing[header], origin)
        cells = dict(zip(failing.index, failing.to_numpy().tolist(), strict=True))
        cells |= {fault.line: broken for fault, broken in batch.broken}
        rows = [(line, " ".join(causes[line]), cells[line]) for line in causes]
        self._rows.add(pd.DataFrame(rows, columns=["line", "cause", "cells"]))
        self._headings.append((origin, list(raw)))

    def write(self, file: IO[bytes], revision: int) -> None:
        """`revision` is the dataset's once the good rows are in."""
        file.write(codecs.BOM_UTF8)
        writer = csv.writer(codecs.getwriter("utf-8")(file))
        previous = None
        for heading, frame in zip(self._headings, self._rows.drain(), strict=True):
            origin, headers = heading
            names, read_as = _described(origin, headers, revision)
            rows = [[origin.name, str(line), cause, read_as, *cells] for line, cause, cells in frame.to_numpy()]
            if heading != previous:
                rows.insert(0, [*FAULT_COLUMNS, *names])
            previous = heading
            text = pd.Series([cell for row in rows for cell in row], dtype="str")
            safe = iter(escaped(unescaped(text)).tolist())
            writer.writerows([next(safe) for _ in row] for row in rows)


def _described(origin: Origin, headers: list[str], revision: int) -> tuple[list[str], str]:
    """The header, with our names where the file had none, and how the file was read, as JSON."""
    columns = origin.read_as.columns
    names = {header: name for header, name in columns.items() if name not in ("", ATTRIBUTE)}
    names = {header: name for header, name in names.items() if UNNAMED.fullmatch(header)}
    read_as = replace(
        origin.read_as,
        columns={header: name for header, name in columns.items() if header != name and header not in names},
        dates={True: "day-first", False: "month-first", None: ""}[origin.day_first],
        decimal=origin.read_as.decimal or "comma" * (origin.decimal_mark == ","),
        revision=revision,
    )
    saved = {name: value for name, value in asdict(read_as).items() if value}
    return [names.get(header, header) for header in headers], json.dumps(saved, ensure_ascii=False)

"""The rows that an import skipped, as a CSV file to mend and import again."""

import codecs
import csv
import tempfile
from collections import defaultdict

import pandas as pd
from django.conf import settings

from socialrec.datasets.files.formulas import escaped
from socialrec.datasets.files.headers import UNNAMED
from socialrec.datasets.files.names import FAULT_COLUMNS
from socialrec.datasets.importing.batches import Batch, Origin
from socialrec.datasets.importing.validation import Checked, faults_of


class BadRows:
    """Each file's rows stand under that file's own header, behind three columns that say what is wrong."""

    def __init__(self) -> None:
        self.file = tempfile.TemporaryFile(dir=settings.HOME)  # noqa: SIM115
        self.file.write(codecs.BOM_UTF8)
        self._heading: tuple[Origin, list[str]] | None = None

    def add(self, batch: Batch, checked: Checked) -> None:
        raw = batch.cells if batch.raw is None else batch.raw
        causes = defaultdict(list)
        for fault in faults_of(batch, checked):
            causes[fault.line].append(f"{fault.column}: {fault.cause}" if fault.column else fault.cause)
        failing = raw[raw.index.isin(causes)]
        cells = dict(zip(failing.index, failing.to_numpy().tolist(), strict=True))
        cells |= {fault.line: broken for fault, broken in batch.broken}
        rows = [[batch.origin.name, str(line), " ".join(causes[line]), *cells[line]] for line in causes]
        if self._heading != (batch.origin, list(raw)):
            self._heading = (batch.origin, list(raw))
            meant = {
                header: name for name, header in batch.origin.headers.items() if name and UNNAMED.fullmatch(header)
            }
            rows.insert(0, [*FAULT_COLUMNS, *(meant.get(header, header) for header in raw)])
        safe = iter(escaped(pd.Series([cell for row in rows for cell in row], dtype="str")).tolist())
        csv.writer(codecs.getwriter("utf-8")(self.file)).writerows([next(safe) for _ in row] for row in rows)

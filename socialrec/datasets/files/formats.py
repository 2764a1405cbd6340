"""Which reader a file needs."""

from collections.abc import Sequence

from socialrec.datasets.files.delimited import DelimitedSheet
from socialrec.datasets.files.finding import File
from socialrec.datasets.files.records import JsonSheet, XmlSheet
from socialrec.datasets.files.sheets import Sheet
from socialrec.datasets.files.workbooks import workbook_sheets

READERS = {".json": JsonSheet, ".jsonl": JsonSheet, ".ndjson": JsonSheet, ".xml": XmlSheet}
ADVICE = {
    (".7z", ".rar", ".zip", ".tar", ".tgz", ".zst"): "Unpack this archive first.",
    (".xls", ".xlsb", ".ods", ".numbers", ".parquet"): "Save it as xlsx or CSV first.",
}


def sheets_of(file: File, encoding: str = "") -> Sequence[Sheet]:
    """Any suffix that says nothing else is taken for delimited text: edge lists have all sorts."""
    suffix = file.plain_name.suffix
    for suffixes, advice in ADVICE.items():
        if suffix in suffixes:
            raise file.refused(advice)
    if suffix in (".xlsx", ".xlsm"):
        return workbook_sheets(file)
    return [READERS.get(suffix, DelimitedSheet)(file, encoding)]

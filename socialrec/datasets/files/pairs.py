"""Pairs to predict, or pairs that were scored elsewhere, from a file or a frame."""

from pathlib import Path

import pandas as pd

from socialrec.datasets.files.finding import files_at, unpacked
from socialrec.datasets.files.formats import sheets_of
from socialrec.datasets.files.formulas import typed_ids, unescaped
from socialrec.datasets.files.frames import FrameSheet
from socialrec.datasets.files.names import match_columns
from socialrec.datasets.files.sheets import Sheet
from socialrec.datasets.importing.batches import Origin
from socialrec.datasets.importing.report import SHOWN, Fault, ImportRefused, excerpt
from socialrec.datasets.importing.values import parse_column
from socialrec.datasets.tables import ITEM, PERSON, SOURCE, TARGET, Column

PAIR = [
    Column("user", required=True, aliases=f"{PERSON} {SOURCE} sender"),
    Column("candidate", required=True, aliases=f"candidate_id item {ITEM} friend friend_id other recipient {TARGET}"),
]
SCORES = [Column("score", "number", required=True), Column("rating", "number"), Column("reply_probability", "number")]


def read_pairs(path: Path, scored: bool = False) -> pd.DataFrame:
    """`user` and `candidate` as text, in the order of the file, which may be in any format that an import takes."""
    files = unpacked(files_at([path]))
    if len(files) != 1:
        raise ImportRefused(Fault(str(path), "Give one file of pairs."))
    sheet = sheets_of(files[0])[0]
    return _pairs(sheet, Origin(sheet.name), scored)


def pairs_in_frame(frame: pd.DataFrame, scored: bool = False) -> pd.DataFrame:
    return _pairs(FrameSheet("pairs", frame), Origin("pairs", decimal_mark="."), scored)


def _pairs(sheet: Sheet, origin: Origin, scored: bool) -> pd.DataFrame:
    columns = {column.name: column for column in [*PAIR, *SCORES * scored]}
    required = [name for name, column in columns.items() if column.required]
    headers = match_columns(list(columns.values()), sheet.headers)
    if not sheet.has_header:
        headers = dict(zip(sheet.headers, required, strict=False))
    if not set(required) <= set(headers.values()):
        raise sheet.file.refused(f"The file needs the columns {', '.join(required[:-1])} and {required[-1]}.")
    parts = []
    for rows in sheet.rows():
        cells = rows.cells.reindex(columns=list(headers), fill_value="").fillna("")
        pairs, faults = {}, [fault for fault, _ in rows.broken]
        for header, name in headers.items():
            if columns[name].type == "number":
                pairs[name], checks = parse_column(unescaped(cells[header]), columns[name], origin)
            else:
                pairs[name] = unescaped(typed_ids(cells[header], origin)).str.strip()
                checks = [(pairs[name] == "", "A value is required.")]
            for failing, cause in checks:
                bad_cells = cells[header][failing].head(SHOWN).items()
                faults += [origin.fault(line, name, cause.format(excerpt(cell))) for line, cell in bad_cells]
        if faults:
            raise ImportRefused(*sorted(faults, key=lambda fault: fault.line or 0)[:SHOWN])
        parts.append(pd.DataFrame(pairs))
    return pd.concat(parts, ignore_index=True)

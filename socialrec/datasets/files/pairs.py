"""A file of pairs to predict."""

from pathlib import Path

import pandas as pd

from socialrec.datasets.files.finding import files_at, unpacked
from socialrec.datasets.files.formats import sheets_of
from socialrec.datasets.files.formulas import typed_ids, unescaped
from socialrec.datasets.files.names import match_columns
from socialrec.datasets.importing.batches import Origin
from socialrec.datasets.importing.report import SHOWN, Fault, ImportRefused
from socialrec.datasets.tables import ITEM, PERSON, SOURCE, TARGET, Column

PAIR = [
    Column("user", aliases=f"{PERSON} {SOURCE} sender"),
    Column("candidate", aliases=f"candidate_id item {ITEM} friend friend_id other recipient {TARGET}"),
]


def read_pairs(path: Path) -> pd.DataFrame:
    """`user` and `candidate` as text, in the order of the file, which may be in any format that an import takes."""
    files = unpacked(files_at([path]))
    if len(files) != 1:
        raise ImportRefused(Fault(str(path), "Give one file of pairs."))
    sheet = sheets_of(files[0])[0]
    headers = match_columns(PAIR, sheet.headers)
    if not sheet.has_header:
        headers = dict(zip(sheet.headers, ["user", "candidate"], strict=False))
    if len(headers) < len(PAIR):
        raise sheet.file.refused("The file needs the columns user and candidate.")
    origin = Origin(sheet.name)
    parts = []
    for rows in sheet.rows():
        cells = rows.cells.reindex(columns=list(headers), fill_value="").fillna("")
        pairs = {name: unescaped(typed_ids(cells[header], origin)).str.strip() for header, name in headers.items()}
        faults = [fault for fault, _ in rows.broken]
        for name, ids in pairs.items():
            faults += [origin.fault(line, name, "A value is required.") for line in ids.index[ids == ""][:SHOWN]]
        if faults:
            raise ImportRefused(*sorted(faults, key=lambda fault: fault.line or 0)[:SHOWN])
        parts.append(pd.DataFrame(pairs))
    return pd.concat(parts, ignore_index=True)

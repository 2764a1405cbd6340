"""Which of a sheet's columns is which of a table's."""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

from socialrec.datasets.choices import ATTRIBUTE
from socialrec.datasets.files.formulas import typed_ids, unescaped
from socialrec.datasets.files.headers import UNNAMED
from socialrec.datasets.files.names import FAULT_COLUMNS, match_columns, plain
from socialrec.datasets.files.sheets import Sheet
from socialrec.datasets.importing.batches import Origin
from socialrec.datasets.tables import Table

UNIX_TIME = r"\d{9,}(\.\d*)?|\d{4}-\d\d-\d\d.*"
KONECT_UNWEIGHTED = re.compile(r"%\s*(sym|asym|bip)\s+(unweighted|positive)\b")


def guess_columns(table: Table, sheet: Sheet, headers: Sequence[str], chosen: Mapping[str, str]) -> dict[str, str]:
    """For each header a column's name, `ATTRIBUTE`, or "" to leave it out. The user's choices come first."""
    wanted = {plain(header): name for header, name in chosen.items()}
    given = {}
    for number, header in enumerate(headers, 1):
        name = chosen.get(header, wanted.get(plain(header), wanted.get(str(number))))
        if name is not None:
            given[header] = name
    free = [header for header in headers if header not in given]
    if sheet.has_header:
        guessed = match_columns([column for column in table.columns if column.name not in given.values()], free)
    else:
        guessed = {header: name for header, name in _by_position(table, sheet).items() if name not in given.values()}
    named = [header for header in headers if not UNNAMED.fullmatch(header) and header not in FAULT_COLUMNS]
    return dict.fromkeys(headers, "") | dict.fromkeys(named if table.has_profile else [], ATTRIBUTE) | guessed | given


def _by_position(table: Table, sheet: Sheet) -> dict[str, str]:
    """Edge lists have two ids, then a value or a time or both. Other tables have their columns in our order."""
    if len(table.references) < 2:
        return dict(zip(sheet.headers, table.fields, strict=False))
    names = list(table.references)
    values: list[str] = [name for name in ("rating", "weight", "score", "reply") if name in table.fields]
    if any(map(KONECT_UNWEIGHTED.match, sheet.comments)):  # then the number is how often the edge occurs
        values = ["count"]
    for header in sheet.headers[2:]:
        cells = sheet.sample[header][sheet.sample[header] != ""]
        if cells.str.fullmatch(UNIX_TIME).all() or (len(names) == 3 and "time" not in names and "type" not in names):
            names.append("time" if "time" not in names else "")
        elif "type" in table.fields and len(names) == 2 and cells.str.match(r"[^\d+.-]").all():
            names.append("type")
        else:
            names.append(values.pop(0) if values else "")
    return {header: name for header, name in zip(sheet.headers, names, strict=False) if name in table.fields}


def mapped(table: Table, raw: pd.DataFrame, columns: Mapping[str, str], origin: Origin) -> pd.DataFrame:
    """The cells under the table's names, as their author typed them."""
    cells = {}
    for header, name in columns.items():
        text = raw[header].fillna("")
        if name in table.ids:
            text = typed_ids(text.rename(header), origin)
        if name:
            cells[_attribute(table, header) if name == ATTRIBUTE else name] = unescaped(text).where(raw[header].notna())
    return pd.DataFrame(cells, raw.index, copy=False)


def _attribute(table: Table, header: str) -> str:
    """An attribute must not take the name of a column, or an export would have two of that name."""
    header = unescaped(pd.Series([header])).item() if header.startswith("'") else header
    return f"profile_{header}" if plain(header) in map(plain, table.fields) else header

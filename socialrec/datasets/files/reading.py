"""Planned files into batches for an import."""

from collections.abc import Callable, Iterator
from functools import partial

import pandas as pd

from socialrec.datasets.files.formulas import typed_ids, unescaped
from socialrec.datasets.files.layouts.base import Converter, Layout, Parts, Surroundings, plainly_headed
from socialrec.datasets.files.mapping import guess_columns, mapped
from socialrec.datasets.files.planning import Plan
from socialrec.datasets.files.sheets import Sheet
from socialrec.datasets.importing.batches import Batch, Origin
from socialrec.datasets.importing.report import SHOWN, Fault, ImportRefused, Report
from socialrec.datasets.tables import Table, tables

EDGE_TYPE = "message"  # of the interactions in an edge list, unless the user names another


def read_batches(plans: list[Plan], report: Report, progress: Callable[[float, str], None]) -> Iterator[Batch]:
    report.files = [plan.report() for plan in plans]
    if faults := [plan.fault for plan in plans if plan.fault]:
        raise ImportRefused(*faults[:SHOWN])
    wanted = [(plan, plan.sheet) for plan in plans if plan.sheet and not plan.skipped]
    if not wanted:
        skipped = [Fault(plan.name, plan.skipped) for plan in plans[:SHOWN]]
        raise ImportRefused(Fault("", "There is nothing to import."), *skipped)
    sheets = [sheet for _, sheet in wanted]
    total, done = sum(sheet.file.size for sheet in sheets) or 1, 0
    for plan, sheet in wanted:
        for batch in _sheet_batches(plan, Surroundings(sheet, sheets, report)):
            progress((done + sheet.file.bytes_read) / total, f"Checking {sheet.name}")
            yield batch
        done += sheet.file.size


def origin_of(plan: Plan, sheet: Sheet) -> Origin:
    return Origin(
        sheet.name,
        {name: header for header, name in plan.columns.items()},
        decimal_mark={"point": ".", "comma": ","}.get(plan.choices.decimal),
        likely_decimal_mark=sheet.likely_decimal_mark,
        day_first={"day-first": True, "month-first": False}.get(plan.choices.dates),
    )


def _sheet_batches(plan: Plan, around: Surroundings) -> Iterator[Batch]:
    sheet = around.sheet
    origin = origin_of(plan, sheet)
    layout = plan.layout
    convert = _layout_converter(layout, around, origin) if layout else partial(_as_table, plan, sheet, origin)
    for rows in sheet.rows():
        # A later line of JSON may bring columns that the first ones lacked.
        raw = rows.cells.reindex(columns=list(dict.fromkeys([*sheet.headers, *rows.cells]))).astype("str")
        for kind, cells in _with_friendships(convert(raw), plan.choices.friends_of.strip()):
            is_implied = layout is not None and kind in layout.implies
            yield Batch(tables()[kind], origin, cells, rows.cells.fillna(""), rows.broken, is_implied)
            rows.broken = []


def _layout_converter(layout: Layout, around: Surroundings, origin: Origin) -> Converter:
    convert = layout.converter(around)

    def as_typed(text: pd.Series) -> pd.Series:
        return unescaped(typed_ids(text, origin) if str(text.name).endswith("id") else text)

    return lambda raw: convert(pd.DataFrame({name: as_typed(text) for name, text in plainly_headed(raw).items()}))


def _as_table(plan: Plan, sheet: Sheet, origin: Origin, raw: pd.DataFrame) -> Parts:
    table: Table = plan.table  # type: ignore[assignment]
    cells = mapped(table, raw, guess_columns(table, sheet, list(raw), plan.choices.columns), origin)
    if "type" in table.required and "type" not in cells:
        cells["type"] = plan.choices.type or EDGE_TYPE
    yield table.kind, cells


def _with_friendships(parts: Parts, person: str) -> Parts:
    for kind, cells in parts:
        yield kind, cells
        if kind == "users" and person:
            friends = cells["id"].fillna("").str.strip()
            yield "friendships", pd.DataFrame({"user": person, "friend": friends[~friends.isin(["", person])]})

"""Planned files into batches for an import."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

import pandas as pd

from socialrec.datasets.choices import ATTRIBUTE, DIRECTION, EMAIL_ID, SIGN, ReadAs
from socialrec.datasets.files.edges import (
    UNDIRECTED_COMMENT,
    edge_columns,
    has_parallel_edges,
    is_undirected,
    says_undirected,
    unknown_directions,
)
from socialrec.datasets.files.formulas import typed_ids, unescaped
from socialrec.datasets.files.layouts.base import Converter, Layout, Parts, Surroundings, plainly_headed
from socialrec.datasets.files.logs import implied_type, returns_among_ratings, with_returns
from socialrec.datasets.files.mapping import column_for, given_columns, guess_columns, mapped, settled_columns
from socialrec.datasets.files.mended import MendedSheet
from socialrec.datasets.files.planning import Plan
from socialrec.datasets.files.questions import question_about
from socialrec.datasets.files.sheets import Sheet
from socialrec.datasets.files.signups import SIDE, in_order_of_submission, with_full_names
from socialrec.datasets.importing.batches import Batch, Origin
from socialrec.datasets.importing.report import SHOWN, Fault, ImportRefused, Report
from socialrec.datasets.tables import Table, tables

EDGE_TYPE = "message"  # of the interactions in an edge list, unless the user names another


def read_batches(plans: list[Plan], report: Report, progress: Callable[[float, str], None]) -> Iterator[Batch]:
    report.files = [plan.report() for plan in plans]
    if faults := [plan.fault for plan in plans if plan.fault]:
        raise ImportRefused(*faults[:SHOWN])
    wanted = [
        (plan, plan.sheet, file)
        for plan, file in zip(plans, report.files, strict=True)
        if plan.sheet and not plan.skipped
    ]
    if all(plan.skipped for plan in plans):
        skipped = [Fault(plan.name, plan.skipped) for plan in plans[:SHOWN]]
        raise ImportRefused(Fault("", "There is nothing to import."), *skipped)
    sheets = [sheet for _, sheet, _ in wanted]
    total, done = sum(sheet.file.size for sheet in sheets) or 1, 0
    sides: dict[str, set[str]] = defaultdict(set)  # the people on each
    for plan, sheet, file in wanted:
        for batch in _sheet_batches(plan, Surroundings(sheet, sheets, report)):
            progress((done + sheet.file.bytes_read) / total, f"Checking {sheet.name}")
            file.encoding = sheet.file.other_encoding
            if SIDE in plan.constants and batch.table.kind == "users":
                sides[plan.constants[SIDE]].update(batch.cells["id"].dropna())
            yield batch
        done += sheet.file.size
        for note, place in sheet.notes.items():
            report.note(f"{sheet.name}, {place}: {note}")
    if on_both := sum(map(len, sides.values())) - len(set().union(*sides.values())):
        report.note(f"users: {on_both:,} signed up for more than one side, and got that of the last sheet.")


def origin_of(plan: Plan, sheet: Sheet) -> Origin:
    headers = {column_for(name): header for header, name in plan.columns.items()}
    if SIGN in headers:
        headers.setdefault("weight", headers[SIGN])
    adds_up = {"add": True, "last": False}.get(plan.choices.parallel_edges, has_parallel_edges(sheet, plan.columns))
    return Origin(
        sheet.name,
        headers,
        decimal_mark={"point": ".", "comma": ","}.get(plan.choices.decimal),
        likely_decimal_mark=sheet.likely_decimal_mark,
        day_first={"day-first": True, "month-first": False}.get(plan.choices.dates),
        read_as=_read_as(plan, sheet),
        has_parallel_edges=adds_up,
        ids_are_addresses=EMAIL_ID in plan.columns.values(),
        skipped_at=sheet.read_as.revision if isinstance(sheet, MendedSheet) else 0,
    )


def _read_as(plan: Plan, sheet: Sheet) -> ReadAs:
    chosen = plan.choices
    given = given_columns(sheet.headers, chosen.columns)
    lacks_type = plan.kinds in (["interactions"], ["events"]) and "type" not in plan.columns.values()
    return ReadAs(
        plan.kinds[0],
        {header: name for header, name in plan.columns.items() if name != ATTRIBUTE or header in given},
        decimal=chosen.decimal,
        type=_type_of(plan, sheet) if lacks_type else "",
        friends_of=chosen.friends_of,
        constants=plan.constants,
        comments=[found[0] for found in map(UNDIRECTED_COMMENT.match, sheet.comments) if found],
    )


def _type_of(plan: Plan, sheet: Sheet) -> str:
    """Of the rows of a file that has no column for it."""
    return plan.choices.type or (implied_type(sheet, plan.columns) if plan.kinds == ["events"] else EDGE_TYPE)


def _sheet_batches(plan: Plan, around: Surroundings) -> Iterator[Batch]:
    sheet = around.sheet
    origin = origin_of(plan, sheet)
    layout = plan.layout
    convert = _layout_converter(plan, layout, around, origin) if layout else partial(_as_table, plan, around, origin)
    for rows in sheet.rows():
        # A later line of JSON may bring columns that the first ones lacked.
        raw = rows.cells.reindex(columns=list(dict.fromkeys([*sheet.headers, *rows.cells]))).astype("str")
        for kind, cells in _with_friendships(convert(raw), plan.choices.friends_of.strip()):
            is_implied = layout is not None and kind in layout.implies
            both_ways = _both_ways(tables()[kind], cells, origin, around)
            yield Batch(tables()[kind], origin, cells, rows.cells.fillna(""), rows.broken, is_implied, both_ways)
            rows.broken = []


def _layout_converter(plan: Plan, layout: Layout, around: Surroundings, origin: Origin) -> Converter:
    convert = layout.converter(around)

    def as_typed(text: pd.Series) -> pd.Series:
        return unescaped(typed_ids(text, origin) if str(text.name).endswith("id") else text)

    def parts(raw: pd.DataFrame) -> Parts:
        for kind, cells in convert(pd.DataFrame({name: as_typed(text) for name, text in plainly_headed(raw).items()})):
            yield kind, _with_constants(tables()[kind], cells, plan.constants)

    return parts


def _with_constants(table: Table, cells: pd.DataFrame, constants: dict[str, str]) -> pd.DataFrame:
    for name, value in constants.items():
        if name in table.by_name or table.has_profile:
            cells[name] = pd.Series(value, cells.index, "str")
    return cells


def _as_table(plan: Plan, around: Surroundings, origin: Origin, raw: pd.DataFrame) -> Parts:
    sheet = around.sheet
    table: Table = plan.table  # type: ignore[assignment]
    columns = guess_columns(table, sheet, list(raw), plan.choices)
    # Planning saw only the first rows.
    if question := question_about(table, sheet, raw, columns, settled_columns(list(raw), plan.choices)):
        raise ImportRefused(question.fault(sheet))
    cells = _with_constants(table, mapped(table, raw, columns, origin), plan.constants)
    if table.kind == "users":
        cells = with_full_names(cells)
    if EMAIL_ID in columns.values():
        cells = in_order_of_submission(cells, raw, origin)
        around.report.note("users: their ids are their e-mail addresses, so any reader that you add can see those.")
    if "type" in table.required and "type" not in cells:
        cells["type"] = _type_of(plan, sheet)
        if table.kind == "events" and not plan.choices.type:
            around.report.note(f"{sheet.name} has no column type, so its events are of type {_type_of(plan, sheet)}.")
    if table.kind == "events":
        cells = with_returns(cells, origin.headers.get("count", ""))
    elif table.kind == "ratings" and (returns := returns_among_ratings(raw, cells)).any():
        cells = cells[~returns]
        around.report.note(f"{sheet.name}: left out the rows with a negative quantity. As events, they are returns.")
    yield table.kind, cells


def _both_ways(table: Table, cells: pd.DataFrame, origin: Origin, around: Surroundings) -> pd.Series | None:
    sheet = around.sheet
    if DIRECTION not in edge_columns(table) or not (DIRECTION in cells or says_undirected(sheet)):
        return None
    if DIRECTION in cells and len(unknown := unknown_directions(cells[DIRECTION])):
        raise origin.ambiguity(unknown, "is neither directed nor undirected.")
    both_ways = is_undirected(cells[DIRECTION]) if DIRECTION in cells else pd.Series(True, cells.index)
    if table.kind != "friendships":
        if both_ways.any():
            around.report.note(f"{sheet.name}: each undirected edge is stored both ways.")
        return both_ways
    first_rows = sheet.sample.get(origin.headers.get(DIRECTION))
    if not both_ways.all() and first_rows is not None and is_undirected(first_rows).all():
        advice = "Import the file as follows (--as follows), which keeps both kinds of edge."
        raise origin.ambiguity(cells[DIRECTION][~both_ways], f"is not mutual, as the first edges are. {advice}")
    return None


def _with_friendships(parts: Parts, person: str) -> Parts:
    for kind, cells in parts:
        yield kind, cells
        if kind == "users" and person:
            friends = cells["id"].fillna("").str.strip()
            yield "friendships", pd.DataFrame({"user": person, "friend": friends[~friends.isin(["", person])]})

"""What to do with each file: skip it, or read it as which kind with which columns."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from socialrec.datasets.choices import ATTRIBUTE, SKIP, Choices, FileChoices
from socialrec.datasets.files.finding import File, unpacked
from socialrec.datasets.files.formats import sheets_of
from socialrec.datasets.files.grids import GridSheet
from socialrec.datasets.files.layouts import LAYOUTS
from socialrec.datasets.files.layouts.base import Layout
from socialrec.datasets.files.mapping import guess_columns
from socialrec.datasets.files.names import plain, table_fitting, table_named
from socialrec.datasets.files.sheets import Sheet
from socialrec.datasets.importing.report import Fault, FileReport, ImportRefused
from socialrec.datasets.tables import Table, tables

STRAY = re.compile(r"\.|~\$|(read.?me|licen[cs]e|copying|notice|changelog)\b|(meta|ent)\.(?!csv$)")
UNKNOWN_KIND = "Its name is not that of a table. To import it, rename it or say its kind (--as KIND)."
WECHAT_USERS = ["userid", "username"]


@dataclass
class Plan:
    name: str
    choices: FileChoices
    sheet: Sheet | None = None
    table: Table | None = None
    layout: Layout | None = None
    columns: dict[str, str] = field(default_factory=dict)
    skipped: str = ""  # why
    fault: Fault | None = None  # what keeps it from being read as planned

    @property
    def kinds(self) -> list[str]:
        kinds = list(self.layout.kinds) if self.layout else [self.table.kind] if self.table else []
        return kinds + ["friendships"] * (kinds == ["users"] and bool(self.choices.friends_of))

    def report(self) -> FileReport:
        if self.skipped:
            return FileReport(self.name, skipped=self.skipped)
        columns = {header: header if name == ATTRIBUTE else name for header, name in self.columns.items()}
        return FileReport(self.name, self.kinds, columns, self.layout.name if self.layout else "")


def plan_files(files: Iterable[File], choices: Choices) -> list[Plan]:
    """Reads only the top of each file."""
    return [plan for file in unpacked(files) for plan in _plan_file(file, choices)]


def _plan_file(file: File, choices: Choices) -> Iterator[Plan]:
    chosen = choices.of(file.name)
    is_chosen = file.name in choices.by_file and chosen.kind
    if STRAY.match(str(file.plain_name)) and not is_chosen:
        yield Plan(file.name, chosen, skipped="It is not a table.")
        return
    try:
        sheets = sheets_of(file, chosen.encoding)
    except ImportRefused as refusal:
        is_meant = table_named(file.plain_name.stem) or file.named_by_user
        # A paper beside the tables is a stray file. A table that cannot be opened must not be passed over.
        is_table = file.plain_name.suffix not in (".pdf", ".md", ".html", ".png", ".jpg", ".doc", ".docx", ".bak")
        yield _failed(Plan(file.name, chosen), refusal.faults[0], bool(is_meant and is_table and chosen.kind != SKIP))
        return
    for sheet in sheets:
        yield _plan_sheet(sheet, choices)


def _plan_sheet(sheet: Sheet, choices: Choices) -> Plan:
    chosen = choices.of(sheet.name)
    plan = Plan(sheet.name, chosen, sheet)
    named, told = table_named(sheet.title), tables().get(chosen.kind)
    stands_alone = sheet.name in choices.by_file or (sheet.file.named_by_user and sheet.name == sheet.file.name)
    table = (told or named) if stands_alone else (named or told)
    # A file that is ours only by an alias, or by a kind given for its whole folder, may just as well be a stray.
    is_meant = bool(table and (stands_alone or plain(table.kind) in plain(sheet.title)))
    if isinstance(sheet, GridSheet):
        sheet.set_header_row(chosen.header)
    try:
        headers = sheet.headers
    except ImportRefused as refusal:
        plan.sheet = None
        return _failed(plan, refusal.faults[0], chosen.kind != SKIP and bool(table or stands_alone))
    layout = next((layout for layout in LAYOUTS if layout.fits(sheet)), None)
    if list(map(plain, headers)) == WECHAT_USERS:
        table = told or tables()["users"]
    table = table or (table_fitting(headers) if stands_alone else None)
    if chosen.kind == SKIP:
        plan.skipped = "You chose to skip it."
    elif layout and not chosen.columns and (not told or not stands_alone or told.kind in layout.kinds):
        plan.layout = layout
    elif table is None:
        plan.skipped = UNKNOWN_KIND
    elif not headers:
        plan.skipped = "It is empty."
    else:
        plan.table, plan.columns = table, guess_columns(table, sheet, headers, chosen.columns)
        if cause := _mapping_fault(plan, table, sheet):
            return _failed(plan, Fault(sheet.name, cause, sheet.header_line), is_meant)
    return plan


def _failed(plan: Plan, fault: Fault, is_meant: bool) -> Plan:
    if is_meant:
        plan.fault = fault
    else:
        plan.skipped = fault.cause
    return plan


def _mapping_fault(plan: Plan, table: Table, sheet: Sheet) -> str:
    used = Counter(name for name in plan.columns.values() if name not in ("", ATTRIBUTE))
    # A second "rating", or "Rating", that was left over may well be the one that is meant.
    taken = {plain(header): name for header, name in plan.columns.items() if name in used}
    for header, name in plan.columns.items():
        twin = taken.get(plain(header.partition(" (again ")[0]))
        if twin and name not in used and header not in plan.choices.columns:
            used[twin] += 1
    has_type = plan.choices.type or not sheet.has_header or sheet.comments
    missing = [name for name in table.required if name not in used and not (name == "type" and has_type)]
    if unknown := [name for name in used if name not in table.fields]:
        return f"{table.kind} has no column {unknown[0]}. Its columns are {', '.join(table.fields)}."
    if ATTRIBUTE in plan.columns.values() and not table.has_profile:
        return "Only users have profile attributes."
    if twice := [name for name, count in used.items() if count > 1]:
        return f"Two columns both stand for {twice[0]}. Leave one out (--map HEADER=)."
    if missing:
        found = ", ".join(header[:40] for header in sheet.headers[:20])
        fix = (
            "Say which type they are (--type)"
            if missing == ["type"]
            else f"Say which it is (--map HEADER={missing[0]})"
        )
        fix += ", or that there is no header (--no-header)" * sheet.has_header
        return f"The column {' and '.join(missing)} is missing; the file has {found}. {fix}."
    return ""

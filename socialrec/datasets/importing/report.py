"""What an import did, or why it did nothing."""

from dataclasses import asdict, dataclass, field
from typing import Any

SHOWN = 20  # faults and examples beyond this many are only counted


@dataclass(frozen=True)
class Fault:
    file: str
    cause: str
    line: int | None = None
    column: str = ""

    def __str__(self) -> str:
        place = [self.file, self.line and f"line {self.line}", self.column and f"column {self.column}"]
        return f"{', '.join(filter(None, place))}: {self.cause}"


class ImportRefused(Exception):
    """The input is bad, and nothing was changed. With `rows_only`, skipping the bad rows would get past it."""

    def __init__(self, *faults: Fault, rows_only: bool = False) -> None:
        super().__init__("\n".join(map(str, faults)))
        self.faults, self.rows_only = list(faults), rows_only


@dataclass
class TableReport:
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    repeated: int = 0  # rows of the input that share their key with another, and were merged into it
    removed: int = 0
    removed_examples: list[str] = field(default_factory=list)
    # People or items that other tables mention but that were not listed, and so were created with an id alone.
    created: int = 0
    created_examples: list[str] = field(default_factory=list)


@dataclass
class Report:
    dry_run: bool = False
    tables: dict[str, TableReport] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    bad_rows: int = 0
    faults: list[Fault] = field(default_factory=list)

    def table(self, kind: str) -> TableReport:
        return self.tables.setdefault(kind, TableReport())

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

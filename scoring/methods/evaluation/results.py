"""What an evaluation finds, in a form that JSON holds."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

FIGURE_COLUMNS = ["task", "table", "method", "measure", "x", "value", "low", "high"]


@dataclass(frozen=True)
class Measure:
    name: str
    title: str
    better: Literal["higher", "lower", "neither"] = "higher"


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval. In a curve, `x` says where it was taken."""

    method: str
    measure: str
    x: float | None
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    about: str
    x_title: str  # empty unless the table holds curves
    measures: list[Measure]
    estimates: list[Estimate]


@dataclass(frozen=True)
class Result:
    task: str
    verdict: str
    winner: str | None = None
    held_out: str = ""  # a sentence on how the data was split
    tables: list[Table] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # what the notes quote of why a fit failed


def figure_rows(tables: Iterable[tuple[str, Mapping[str, Any]]]) -> list[dict[str, Any]]:
    """A row of `FIGURE_COLUMNS` per estimate, from pairs of a task and one of its tables as a dictionary."""
    return [{"task": task, "table": table["name"], **row} for task, table in tables for row in table["estimates"]]

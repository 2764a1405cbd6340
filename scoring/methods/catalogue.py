"""How a task describes itself and its methods. Light enough for every process to import."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal


@dataclass(frozen=True)
class MethodEntry:
    name: str
    path: str  # "module.Class", within the task's package
    role: Literal["auto", "published", "ablation", "baseline"]
    title: str
    summary: str
    upstream: str | None = None  # the method of the task before whose fit it reads


@dataclass(frozen=True)
class Task:
    name: str
    title: str
    tables: tuple[str, ...]  # those that its methods read
    # From rows per table, a sentence on what the dataset lacks for this task, or "" if it lacks nothing.
    needs: Callable[[Mapping[str, int]], str]
    entries: tuple[MethodEntry, ...]  # the default comes first
    candidates: Literal["users", "items"] | None = None  # what its lists hold, if it has lists
    depth: int = 100  # candidates stored per person
    upstream: str | None = None

    @property
    def methods(self) -> dict[str, MethodEntry]:
        return {entry.name: entry for entry in self.entries}

    def implementation(self, method: str) -> Any:
        module, _, name = self.methods[method].path.rpartition(".")
        return getattr(import_module(f"scoring.methods.{self.name}.{module}"), name)

"""How a task describes itself and its methods. Light enough for every process to import."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal

# Raise it whenever a fitted method's fields change, or their meaning. Runs of another version are fitted again.
FIT_VERSION = 2


@dataclass(frozen=True)
class MethodEntry:
    name: str
    path: str  # "module.Class", within the task's package
    role: Literal["auto", "published", "ablation", "baseline"]
    title: str
    summary: str
    upstream: str | None = None  # the method of the task before whose fit it reads
    borrows: tuple[str, ...] = ()  # other tasks whose settings it takes too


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

    def settings_for(self, method: str, by_task: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
        """From each task's settings, those that a method takes. Its own task's come last, and so prevail."""
        sources = (by_task.get(task, {}) for task in (*self.methods[method].borrows, self.name))
        return {name: value for source in sources for name, value in source.items()}

    def default_settings(self) -> dict[str, Any]:
        defaults = (self.implementation(method).Params().model_dump(mode="json") for method in self.methods)
        return {name: value for params in defaults for name, value in params.items()}

    def implementation(self, method: str) -> Any:
        module, _, name = self.methods[method].path.rpartition(".")
        return getattr(import_module(f"scoring.methods.{self.name}.{module}"), name)

"""How a task describes itself and its methods. Light enough for every process to import."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module, metadata
from pkgutil import resolve_name
from typing import Any, Literal

ENTRY_POINTS = "socialrec.methods"


class UnknownMethod(LookupError):
    """There is no such method, or its plug-in cannot be loaded. The message is for the user."""

    def __str__(self) -> str:
        return self.args[0]


@dataclass(frozen=True)
class MethodEntry:
    name: str
    path: str  # "module.Class" within the task's package, or "package.module:Class" for a plug-in
    # "our reading" is of a method that a paper only sketches, to compare itself with. It runs only on request.
    role: Literal["auto", "published", "our reading", "ablation", "baseline", "plug-in"]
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
    built_in: tuple[MethodEntry, ...]  # the default comes first
    candidates: Literal["users", "items", "posts"] | None = None  # what its lists hold, if it has lists
    depth: int = 100  # candidates stored per person; 0 where lists are ranked as they are read
    upstream: str | None = None
    # Whether posts are so slight a signal that a few more move its lists less than another seed does.
    posts_are_minor: bool = False

    @cached_property
    def methods(self) -> dict[str, MethodEntry]:
        """Ours, then those that installed packages register."""
        ours = {entry.name: entry for entry in self.built_in}
        return ours | {entry.name: entry for entry in _installed(self.name) if entry.name not in ours}

    @property
    def entries(self) -> list[MethodEntry]:
        return list(self.methods.values())

    @property
    def usual_methods(self) -> list[str]:
        """Those that an evaluation compares, unless it is asked for others."""
        return [entry.name for entry in self.entries if entry.role != "our reading"]

    def entry(self, method: str) -> MethodEntry:
        """Also for a method that is named by its path, or whose plug-in has gone. It imports nothing."""
        if method in self.methods:
            return self.methods[method]
        return MethodEntry(method, method, "plug-in", method.rpartition(":")[2], "A method from another package.")

    def implementation(self, method: str) -> Any:
        """Raises `UnknownMethod`. A path is imported, so it must come from whoever runs the program."""
        entry = self.entry(method)
        if entry.role != "plug-in":
            module, _, name = entry.path.rpartition(".")
            return getattr(import_module(f"scoring.methods.{self.name}.{module}"), name)
        if not is_path(entry.path):
            raise UnknownMethod(f"{self.name} has no method {method!r}. Choose from: {', '.join(self.methods)}.")
        scorer = load_scorer(entry.path)
        if scorer.task != self.name:
            raise UnknownMethod(f"{method} is a method for {scorer.task}, not for {self.name}.")
        if self.candidates not in ("users", "items"):
            raise UnknownMethod(f"{self.name} takes no plug-ins.")
        return import_module(f"scoring.methods.{self.name}.plugin").method_for(scorer)

    def is_available(self, method: str) -> bool:
        """False once the package that held it has been removed."""
        try:
            return method in self.methods or bool(self.implementation(method))
        except UnknownMethod:
            return False

    def settings_for(self, method: str, by_task: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
        """From each task's settings, those that a method takes. Its own task's come last, and so prevail."""
        sources = (by_task.get(task, {}) for task in (*self.entry(method).borrows, self.name))
        return {name: value for source in sources for name, value in source.items()}

    def default_settings(self) -> dict[str, Any]:
        defaults = (self.implementation(method).Params().model_dump(mode="json") for method in self.methods)
        return {name: value for params in defaults for name, value in params.items()}


def is_path(method: str) -> bool:
    return ":" in method


def load_scorer(path: str) -> Any:
    """The plug-in class at `package.module:Class`."""
    from scoring.methods.scorer import Scorer

    try:
        found = resolve_name(path)
    except Exception as error:  # another package's module can fail in any way
        raise UnknownMethod(f"The plug-in {path} cannot be loaded: {error}.") from error
    if not (isinstance(found, type) and issubclass(found, Scorer)):
        raise UnknownMethod(f"{path} is not a subclass of socialrec.Scorer.")
    return found


def _installed(task: str) -> list[MethodEntry]:
    entries = []
    for point in _entry_points():
        try:
            scorer = load_scorer(point.value)
        except UnknownMethod:
            continue  # One broken package must not take the site down. `--method` with its path says what is wrong.
        if scorer.task == task:
            summary = (scorer.__doc__ or "").strip().partition("\n")[0]
            entries.append(MethodEntry(point.name, point.value, "plug-in", scorer.title or point.name, summary))
    return entries


@cache
def _entry_points() -> list[metadata.EntryPoint]:
    return sorted(metadata.entry_points(group=ENTRY_POINTS), key=lambda point: point.name)

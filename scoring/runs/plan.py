"""Which methods a request to score comes down to, and in what order."""

from collections.abc import Collection, Iterable, Mapping

from django.core.exceptions import ValidationError

from scoring.methods.catalogue import MethodEntry, UnknownMethod, is_path, load_scorer
from scoring.methods.registry import TASKS
from scoring.methods.steps import Step, chain


class CannotScore(ValidationError):
    """Commands print it, and the API answers 400 with it."""


class NotScored(CannotScore):
    """There is no run to read yet."""


def check_method(task: str, method: str | None, in_use: Collection[Step] = ()) -> None:
    """A plug-in's path counts only once it is `in_use`, so that no request to the site can have a module imported."""
    if not method or method in TASKS[task].methods:
        return
    if (task, method) not in in_use:
        raise CannotScore(f"{task} has no method {method!r}. Choose from: {', '.join(TASKS[task].methods)}.")
    if not TASKS[task].is_available(method):
        raise CannotScore(missing_plugin(method))


def missing_plugin(method: str) -> str:
    return f"The plug-in {method} is no longer installed, so its run cannot be updated."


def named_by_path(method: str | None) -> set[Step]:
    """The step of a plug-in that whoever runs the program has named by its path."""
    try:
        return {(load_scorer(method).task, method)} if method and is_path(method) else set()
    except UnknownMethod as error:
        raise CannotScore(str(error)) from None


def plan(counts: Mapping[str, int], task: str | None, method: str | None, in_use: set[Step]) -> list[Step]:
    """Each step after the one that it reads.

    With no method named: `auto`, the published methods, and those `in_use`, which would otherwise go stale.
    """
    if task:
        check_method(task, method, in_use)
        if lacking := TASKS[task].needs(counts):
            raise CannotScore(f"There is nothing to score for {task}. {lacking}")
    wanted: list[Step] = []
    for candidate in TASKS.values():
        if task not in (None, candidate.name) or candidate.needs(counts):
            continue
        for entry in entries_with(candidate.name, in_use):
            is_usual = entry.role in ("auto", "published") or (candidate.name, entry.name) in in_use
            if (entry.name == method if method else is_usual) and candidate.is_available(entry.name):
                wanted.append((candidate.name, entry.name))
    if not wanted:
        raise CannotScore(
            f"No task that this dataset supports has a method {method!r}."
            if method
            else "There is nothing to score. Import interactions, friendships, posts, ratings or contacts."
        )
    return with_upstream(counts, wanted)


def entries_with(task: str, in_use: Collection[Step]) -> list[MethodEntry]:
    """The task's methods, then those in use that were named by their path, or whose plug-in has gone."""
    others = sorted(method for name, method in in_use if name == task and method and method not in TASKS[task].methods)
    return [*TASKS[task].entries, *map(TASKS[task].entry, others)]


def with_upstream(counts: Mapping[str, int], steps: Iterable[Step]) -> list[Step]:
    """The steps in their order, except that each comes after those that it reads."""
    return list(dict.fromkeys(step for last in steps for step in chain(counts, last)))


def by_urgency(
    counts: Mapping[str, int], steps: list[Step], defaults: Collection[Step], suspects: Collection[Step]
) -> list[Step]:
    """First what people are served, and last whatever needs a step that may have killed an earlier attempt."""

    def delay(step: Step) -> tuple[bool, bool]:
        return any(one in suspects for one in chain(counts, step)), step not in defaults

    return with_upstream(counts, sorted(steps, key=delay))

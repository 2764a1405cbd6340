"""Which methods a request to score comes down to, and in what order."""

from collections.abc import Collection, Iterable, Mapping

from django.core.exceptions import ValidationError

from scoring.methods.registry import TASKS
from scoring.methods.steps import Step, chain


class CannotScore(ValidationError):
    """Commands print it, and the API answers 400 with it."""


class NotScored(CannotScore):
    """There is no run to read yet."""


def check_method(task: str, method: str | None) -> None:
    if method and method not in TASKS[task].methods:
        raise CannotScore(f"{task} has no method {method!r}. Choose from: {', '.join(TASKS[task].methods)}.")


def plan(counts: Mapping[str, int], task: str | None, method: str | None, in_use: set[Step]) -> list[Step]:
    """Each step after the one that it reads.

    With no method named: `auto`, the published methods, and those `in_use`, which would otherwise go stale.
    """
    if task:
        check_method(task, method)
        if lacking := TASKS[task].needs(counts):
            raise CannotScore(f"There is nothing to score for {task}. {lacking}")
    wanted = [
        (name, entry.name)
        for name, candidate in TASKS.items()
        if name == (task or name) and not candidate.needs(counts)
        for entry in candidate.entries
        if (entry.name == method if method else entry.role in ("auto", "published") or (name, entry.name) in in_use)
    ]
    if not wanted:
        raise CannotScore(
            f"No task that this dataset supports has a method {method!r}."
            if method
            else "There is nothing to score. Import interactions, friendships, posts, ratings or contacts."
        )
    return with_upstream(counts, wanted)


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

"""Influence and activity: whom to listen to in each category."""

from collections.abc import Mapping

from scoring.methods.catalogue import Task


def _needs(counts: Mapping[str, int]) -> str:
    return "" if counts.get("ratings") else "Import ratings."


TASK = Task(
    name="influence",
    title="Influence",
    tables=("items", "ratings", "friendships", "follows"),
    needs=_needs,
    entries=(),
)

"""Items: what each person will like, and how they would rate it."""

from collections.abc import Mapping

from scoring.methods.catalogue import Task


def _needs(counts: Mapping[str, int]) -> str:
    return "" if counts.get("ratings") else "Import ratings, plays or purchases."


TASK = Task(
    name="items",
    title="Items",
    tables=("items", "ratings", "friendships", "follows", "interactions"),
    needs=_needs,
    entries=(),
    candidates="items",
    upstream="ties",
)

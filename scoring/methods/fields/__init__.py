"""Activity fields: what each document is about."""

from collections.abc import Mapping

from scoring.methods.catalogue import Task


def _needs(counts: Mapping[str, int]) -> str:
    return "" if counts.get("documents") else "Import posts, or interactions with text."


TASK = Task(
    name="fields",
    title="Activity fields",
    tables=("posts", "interactions", "fields", "field_labels"),
    needs=_needs,
    entries=(),
)

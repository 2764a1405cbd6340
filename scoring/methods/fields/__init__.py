"""Activity fields: what each document is about."""

from collections.abc import Mapping

from scoring.methods.catalogue import MethodEntry, Task


def _needs(counts: Mapping[str, int]) -> str:
    return "" if counts.get("documents") else "Import posts, or interactions with text."


TASK = Task(
    name="fields",
    title="Activity fields",
    tables=("posts", "interactions", "fields", "field_labels"),
    needs=_needs,
    built_in=(
        MethodEntry(
            "auto",
            "auto.Auto",
            "auto",
            "Auto",
            "Reads words, whole sentences and the company that words keep, and learns from votes where they help.",
        ),
        MethodEntry(
            "three-way",
            "three_way.ThreeWay",
            "published",
            "Three-way",
            "How near a document’s words are to a field’s seed words, cut by two thresholds.",
        ),
    ),
)

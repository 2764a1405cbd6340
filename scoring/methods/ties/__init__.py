"""Tie strength: how close each person is to each friend."""

from collections.abc import Mapping

from scoring.methods.catalogue import Task


def _needs(counts: Mapping[str, int]) -> str:
    return (
        ""
        if any(counts.get(kind) for kind in ("interactions", "friendships", "follows"))
        else "Import interactions, friendships or follows."
    )


TASK = Task(
    name="ties",
    title="Friends",
    tables=("friendships", "follows", "posts", "interactions", "tie_scores", "blocks"),
    needs=_needs,
    entries=(),
    candidates="users",
    depth=5000,
    upstream="fields",
)

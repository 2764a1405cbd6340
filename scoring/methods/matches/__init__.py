"""Reciprocal matches: whom each person would like, among those likely to say yes."""

from collections.abc import Mapping

from scoring.methods.catalogue import Task


def _needs(counts: Mapping[str, int]) -> str:
    return "" if counts.get("contacts") else "Import contacts, and users with profile attributes."


TASK = Task(
    name="matches",
    title="Matches",
    tables=("contacts", "interactions", "blocks"),
    needs=_needs,
    entries=(),
    candidates="users",
)

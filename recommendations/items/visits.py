"""A list for a history that is given, or for a signed-out visitor's. Nothing is stored."""

from collections.abc import Mapping, Sequence
from typing import Any

from recommendations.lists import ListReader, Page
from recommendations.record import Record
from recommendations.records import find_items, stranger
from scoring.models import Run
from socialrec.accounts.policy import Policy


def visit_page(
    policy: Policy,
    run: Run,
    *,
    items: Sequence[str] = (),
    session: str = "",
    person: Record | None = None,
    limit: int = 10,
    filters: Mapping[str, Any] | None = None,
) -> Page:
    """`items` are ids, oldest first, of which unknown ones are passed over. They follow the `person`'s own history."""
    known = find_items(policy.dataset, list(items))
    history = {"items": [known[one] for one in items if one in known], "session": session}
    reader = ListReader(policy.dataset, run, {**(filters or {}), **history}, role=policy.role)
    return reader.page(person or stranger("")._replace(name="this visitor"), limit)

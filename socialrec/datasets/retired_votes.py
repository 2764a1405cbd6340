"""Votes go by a field's name, so those on a field that the dataset no longer has are kept but do not count."""

from typing import Any

from django.db.models import Count

from socialrec.datasets.documents import field_names
from socialrec.datasets.models import Dataset
from socialrec.datasets.tables import tables


def votes_by_field(dataset: Dataset) -> dict[str, int]:
    votes: Any = tables()["field_votes"].model.objects.of(dataset)  # the model belongs to a later package
    return dict(votes.order_by("field").values_list("field").annotate(Count("pk")))


def retirement_warnings(dataset: Dataset, earlier_fields: list[str]) -> list[str]:
    """A sentence for each of `earlier_fields` that has votes and is no longer a field."""
    gone = set(earlier_fields).difference(field_names(dataset))
    votes = votes_by_field(dataset) if gone else {}
    return [
        f"The earlier votes on “{name}”, {count:,} in all, are kept, but no longer count."
        " They count again once a field has that name."
        for name, count in votes.items()
        if name in gone
    ]

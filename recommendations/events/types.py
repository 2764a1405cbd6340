"""Which types of event a dataset has, and what its manager has said of them."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import Count

from scoring.models import TaskSettings
from scoring.sql import select
from scoring.task_settings import params_of, update_params
from socialrec.datasets.event_types import USUAL_TYPES
from socialrec.datasets.models import Dataset, Event

Stated = dict[str, Any]  # a type's `meaning` and `weight`

# `type` has no index, so a long log is sampled. The overview is opened far more often than the page of the types.
OVERVIEW_SAMPLE, SAMPLE = 10_000, 100_000

_BY_ID = "SELECT type FROM datasets_event WHERE dataset_id = %s AND revision <= %s ORDER BY key LIMIT %s"
# The limit comes before the filter, or the search would pass every later event of every other dataset.
_LATEST = (
    "SELECT type FROM (SELECT type, dataset_id, revision FROM datasets_event ORDER BY id DESC LIMIT %s) latest"
    " WHERE dataset_id = %s AND revision <= %s"
)


def type_counts(dataset: Dataset, sample: int) -> Counter[str]:
    """By type, in lower case. In a log of more than `sample` events they are estimates, and may miss a rare type."""
    total = dataset.counts.get("events", 0)
    if total <= sample:
        return _folded(Event.objects.of(dataset).order_by().values_list("type").annotate(Count("pk")))
    sampled = _count(_BY_ID, dataset.pk, dataset.revision, sample)
    estimates = Counter({name: round(count * total / sample) for name, count in sampled.items()})
    # A type that the site has only begun to send is too rare for the first sample.
    return estimates | _count(_LATEST, sample, dataset.pk, dataset.revision)


def unknown_types(dataset: Dataset) -> list[str]:
    """Those in the log that are neither usual nor stated, the commonest first."""
    if not dataset.counts.get("events"):
        return []
    known = USUAL_TYPES.keys() | stated_types(dataset).keys()
    return [name for name, _ in type_counts(dataset, OVERVIEW_SAMPLE).most_common() if name not in known]


def stated_types(dataset: Dataset) -> dict[str, Stated]:
    return {name.lower(): one for name, one in params_of(dataset, "items").get("event_types", {}).items()}


@transaction.atomic
def state_types(dataset: Dataset, changes: Mapping[str, Stated | None]) -> None:
    """Keeps the other types as they are. None takes a statement back."""
    TaskSettings.objects.select_for_update().get_or_create(dataset=dataset, task="items")
    stated = {**stated_types(dataset), **changes}
    update_params(dataset, "items", event_types={name: one for name, one in stated.items() if one})


def _count(events: str, *params: int) -> Counter[str]:
    return _folded(select(f"SELECT type, COUNT(*) FROM ({events}) sampled GROUP BY type", *params))


def _folded(rows: Any) -> Counter[str]:
    counts: Counter[str] = Counter()
    for name, count in rows:
        counts[name.lower()] += count
    return counts

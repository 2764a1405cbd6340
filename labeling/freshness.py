"""Whether results have missed labels. Votes and scores raise no revision, so only their time shows them."""

from collections.abc import Iterable
from datetime import datetime

from socialrec.datasets.models import Dataset

LABEL_TABLES = {"field_labels", "tie_scores"}


def may_miss_labels(dataset: Dataset, tables_read: Iterable[str], read_at: datetime | None) -> bool:
    """The dataset keeps one time of change, so a new label of either kind counts for readers of both."""
    changed = bool(read_at and dataset.changed_at and dataset.changed_at > read_at)
    return changed and not LABEL_TABLES.isdisjoint(tables_read)

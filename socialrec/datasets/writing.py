"""The two ways to change a dataset from code: frames in bulk, and small edits through the ORM."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from django.db import connection, transaction
from django.db.models import Max

from socialrec.datasets.documents import count_written
from socialrec.datasets.importing.report import Report
from socialrec.datasets.models import Dataset
from socialrec.datasets.revisions import raise_revision, sole_writer
from socialrec.datasets.tables import tables

if TYPE_CHECKING:
    import pandas as pd


def import_frames(dataset: Dataset, frames: Mapping[str, "pd.DataFrame"], replace: bool = False) -> Report:
    """Import frames, by kind, that have the columns of the files. Bad values raise `ImportRefused`."""
    from socialrec.datasets.importing.batches import frame_batches
    from socialrec.datasets.importing.engine import Import

    batches = (batch for kind, frame in frames.items() for batch in frame_batches(tables()[kind], frame))
    return Import(dataset, replace=replace).run(batches)


@contextmanager
def changing(dataset: Dataset) -> Iterator[None]:
    """One transaction for ORM edits to the dataset's rows. It raises the revision and keeps the counts.

    Raises `DatasetBusy` if an import holds the dataset.
    """
    with sole_writer(dataset), transaction.atomic():
        tally = _Tally(dataset)
        with connection.execute_wrapper(tally):
            yield
        if growth := tally.growth():
            dataset.refresh_from_db(fields=["revision", "counts"])  # a nested change may have raised them
            raise_revision(dataset, growth)


class _Tally:
    """Watches the statements of a change, because counting a large table afresh would take seconds."""

    WRITE = re.compile(r'(INSERT|UPDATE|DELETE)[A-Z ]* "(\w+)"')

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.counts_before = Counter(dataset.counts)
        self.tables = {table.model._meta.db_table: table for table in tables().values()}
        self.changes: Counter[str] = Counter()

    def __call__(self, execute: Callable[..., Any], sql: str, params: Any, many: bool, context: dict[str, Any]) -> Any:
        found = self.WRITE.match(sql)
        if not found or found[2] not in self.tables:
            return execute(sql, params, many, context)
        table = self.tables[found[2]]
        if found[1] == "INSERT":
            last = table.model.objects.aggregate(last=Max("pk", default=0))["last"]
            result = execute(sql, params, many, context)
            owners = table.model.objects.filter(pk__gt=last).values_list("dataset", flat=True)
            self.changes[table.kind] += list(owners).count(self.dataset.pk)
        else:
            result = execute(sql, params, many, context)
            self.changes[table.kind] -= context["cursor"].rowcount if found[1] == "DELETE" else 0
        return result

    def growth(self) -> dict[str, int]:
        """What the counts still lack, given that a nested change has entered its own."""
        counts = Counter(self.dataset.counts)
        growth = {kind: self.counts_before[kind] + change - counts[kind] for kind, change in self.changes.items()}
        if growth.keys() & {"posts", "interactions"}:
            posts = counts["posts"] + growth.get("posts", 0)
            growth["documents"] = posts + count_written(self.dataset) - counts["documents"]
        return growth

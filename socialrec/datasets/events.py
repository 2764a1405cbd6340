"""The log of events beside the other tables. An event holds the ids of its person and item, who may not exist yet."""

import time
from collections.abc import Callable, Iterable

from django.db import transaction
from django.dispatch import Signal

from socialrec.datasets.event_types import USUAL_TYPES
from socialrec.datasets.importing.report import excerpt
from socialrec.datasets.locks import DatasetBusy
from socialrec.datasets.models import Dataset, Event
from socialrec.datasets.revisions import raise_revision, sole_writer
from socialrec.datasets.snapshots import snapshot
from socialrec.datasets.tables import tables

# Sent with `dataset`. A receiver returns the names of the types that a manager has given a meaning.
types_asked = Signal()

RETRY_SECONDS = 0.5
NAMED_TYPES = 10  # in one note


def adopt_ids(dataset: Dataset, while_waiting: Callable[[], None] | None = None) -> None:
    """Create the people and items that events name and the tables lack. Call it outside any transaction.

    It raises `DatasetBusy` behind an import, unless it has `while_waiting` to call until that has finished.
    """
    with snapshot():
        dataset.refresh_from_db(fields=["revision", "counts", "versions"])
        revision, missing = dataset.revision, _missing_ids(dataset)
    while missing:
        try:
            with sole_writer(dataset):
                # Reading a long log takes seconds, so it holds the lock only if another writer came between.
                _create(dataset, missing if dataset.revision == revision else _missing_ids(dataset))
            return
        except DatasetBusy:
            if while_waiting is None:
                raise
            while_waiting()
            time.sleep(RETRY_SECONDS)


def unknown_type_notes(dataset: Dataset, types: Iterable[str]) -> list[str]:
    unknown = {name for name in types if name.lower() not in USUAL_TYPES}
    if unknown:
        answers = types_asked.send(Dataset, dataset=dataset)
        stated = {name.lower() for _, names in answers for name in names or []}
        unknown = {name for name in unknown if name.lower() not in stated}
    if not unknown:
        return []
    names = ", ".join(map(excerpt, sorted(unknown)[:NAMED_TYPES])) + ", …" * (len(unknown) > NAMED_TYPES)
    return [f"events: an unknown type is stored, and counts as seen until it is given a meaning: {names}."]


def _missing_ids(dataset: Dataset) -> dict[str, list[str]]:
    if not dataset.counts.get("events"):
        return {}
    missing = {}
    for column, kind in tables()["events"].mentions.items():
        named = Event.objects.of(dataset).values_list(column, flat=True)
        stored = tables()[kind].model.objects.of(dataset).values_list("key", flat=True)
        if ids := sorted(filter(None, named.difference(stored))):
            missing[kind] = ids
    return missing


def _create(dataset: Dataset, missing: dict[str, list[str]]) -> None:
    import pandas as pd

    from socialrec.datasets import bulk

    if not missing:
        return
    with transaction.atomic():
        for kind, ids in missing.items():
            rows = pd.DataFrame({"key": ids})
            bulk.insert_frame(tables()[kind].model, rows, dataset=dataset, revision=dataset.revision + 1)
        raise_revision(dataset, {kind: len(ids) for kind, ids in missing.items()})

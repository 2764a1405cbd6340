"""Deleting the events that are older than their dataset keeps them."""

import time
from contextlib import suppress
from datetime import timedelta

from django.utils import timezone

from socialrec.datasets.locks import DatasetBusy
from socialrec.datasets.models import Dataset, Event, note_write
from socialrec.datasets.revisions import DELETED_ROWS, let_others_write
from socialrec.datasets.writing import changing

# Times have no index, which would slow every write. So a search is followed by a rest this many times as long.
REST = 100
_rests_until: dict[tuple[int, int], float] = {}


def expire_events() -> None:
    for dataset in Dataset.objects.filter(keep_events_days__isnull=False):
        days, started = dataset.keep_events_days, time.monotonic()
        if not days or started < _rests_until.get((dataset.pk, days), 0):
            continue
        old = Event.objects.of(dataset).filter(time__lt=timezone.now() - timedelta(days=days))
        ids = sorted(old.values_list("pk", flat=True))
        searched = time.monotonic() - started
        with suppress(DatasetBusy):  # then the next call tries again
            _delete(dataset, ids)
            _rests_until[dataset.pk, days] = started + REST * searched


def _delete(dataset: Dataset, ids: list[int]) -> None:
    for start in range(0, len(ids), DELETED_ROWS):
        import numpy as np

        from socialrec.datasets import bulk

        with changing(dataset):
            note_write(Event._meta.label, -bulk.delete_rows(Event, np.array(ids[start : start + DELETED_ROWS])))
        let_others_write()

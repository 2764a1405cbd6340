"""Deleting the events that are older than their dataset keeps them."""

import time
from contextlib import suppress
from datetime import timedelta

from django.utils import timezone

from socialrec.datasets.locks import DatasetBusy
from socialrec.datasets.models import Dataset, Event, note_write
from socialrec.datasets.revisions import DELETED_ROWS, let_others_write
from socialrec.datasets.writing import changing

# Times have no index, which would slow every write. So a slow search is followed by a far longer rest.
SLOW_SECONDS, REST_FACTOR = 1, 100
MOST_ROWS = 1_000_000  # in one call, so that the rest of the upkeep gets its turn
_rests_until: dict[tuple[int, int], float] = {}


def expire_events() -> None:
    for dataset in Dataset.objects.filter(keep_events_days__isnull=False):
        days, started = dataset.keep_events_days, time.monotonic()
        if not days or started < _rests_until.get((dataset.pk, days), 0):
            continue
        old = Event.objects.of(dataset).filter(time__lt=timezone.now() - timedelta(days=days))
        ids = sorted(old.values_list("pk", flat=True)[:MOST_ROWS])
        searched = time.monotonic() - started
        with suppress(DatasetBusy):  # then the next call tries again
            _delete(dataset, ids)
            if searched > SLOW_SECONDS and len(ids) < MOST_ROWS:
                _rests_until[dataset.pk, days] = started + REST_FACTOR * searched


def _delete(dataset: Dataset, ids: list[int]) -> None:
    for start in range(0, len(ids), DELETED_ROWS):
        import numpy as np

        from socialrec.datasets import bulk

        with changing(dataset):
            note_write(Event._meta.label, -bulk.delete_rows(Event, np.array(ids[start : start + DELETED_ROWS])))
        let_others_write()

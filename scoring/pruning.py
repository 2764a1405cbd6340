"""Removes the runs that nobody reads, and what scoring keeps about erased people and datasets."""

import shutil
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from scoring.models import RankedList, Run
from socialrec.datasets.models import Dataset
from socialrec.jobs.models import Job

# How long someone who is paging through a replaced run can go on doing so.
GRACE = timedelta(minutes=15)
PARTS_KEPT = timedelta(days=7)
LISTS_PER_DELETE = 5000


def cache_folder(dataset_pk: int) -> Path:
    return settings.HOME / "cache" / str(dataset_pk)


def prune() -> None:
    """Delete the runs that were replaced a while ago or never published, and the parts of old jobs."""
    abandoned = Q(published_at=None) & ~Q(job__in=Job.objects.unfinished())
    for run in Run.objects.filter(abandoned | Q(replaced_at__lt=timezone.now() - GRACE)):
        discard(run)
    # An hourly schedule on a large dataset makes millions of parts a year. Their job keeps the log and the error.
    Job.objects.filter(parent__finished_at__lt=timezone.now() - PARTS_KEPT).delete()


def discard(run: Run) -> None:
    # In short transactions, because SQLite has one writer and votes must get their turn.
    lists = RankedList.objects.filter(run=run)
    while RankedList.objects.filter(pk__in=lists.values("pk")[:LISTS_PER_DELETE]).delete()[0]:
        pass
    run.delete()


def delete_fit_file(instance: Run, **_: Any) -> None:
    if instance.file.name:
        transaction.on_commit(partial(default_storage.delete, instance.file.name))


def delete_cache(instance: Dataset, **_: Any) -> None:
    shutil.rmtree(cache_folder(instance.pk), ignore_errors=True)

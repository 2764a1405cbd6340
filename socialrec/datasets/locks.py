"""One writer per dataset. Both kinds of lock belong to a process or its connection, and so die with it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.management.base import CommandError
from django.db import connection
from filelock import FileLock, Timeout

from socialrec.datasets.models import Dataset

PATIENCE_SECONDS = 5.0
ADVISORY_CLASS = 0x736F6372  # sets our advisory locks apart from any others in the database


class DatasetBusy(CommandError):
    """Another writer, most likely an import, holds the dataset."""


@contextmanager
def write_lock(dataset: Dataset, while_waiting: Callable[[], None] | None = None) -> Iterator[None]:
    """Hold the dataset's lock, which a thread may take again. Take it before any transaction, not inside one.

    With `while_waiting`, call that again and again for as long as it takes. Without, give up after a few seconds.
    """
    acquire, release = _advisory_lock(dataset) if connection.vendor == "postgresql" else _file_lock(dataset)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not acquire():
        if while_waiting:
            while_waiting()
        elif time.monotonic() > deadline:
            raise DatasetBusy(f"An import is writing to {dataset}. Try again when it has finished.")
        time.sleep(0.01)
    try:
        yield
    finally:
        release()


def _file_lock(dataset: Dataset) -> tuple[Callable[[], bool], Callable[[], object]]:
    lock = FileLock(Path(connection.settings_dict["NAME"]).with_name("locks") / str(dataset.pk), is_singleton=True)

    def acquire() -> bool:
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return False
        return True

    return acquire, lock.release


def _advisory_lock(dataset: Dataset) -> tuple[Callable[[], bool], Callable[[], object]]:
    key = [ADVISORY_CLASS, dataset.pk]  # taken now, because deleting the dataset clears `pk`

    def call(function: str) -> bool:
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {function}(%s, %s)", key)
            return cursor.fetchone()[0]

    return lambda: call("pg_try_advisory_lock"), lambda: call("pg_advisory_unlock")

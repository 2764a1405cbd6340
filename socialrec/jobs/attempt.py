"""One try at a job: what a task's function gets, to report progress and to publish."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.db import Error, connection, transaction
from django.utils import timezone

from socialrec.jobs.models import WHOLE_JOB, Job, Status, lease_end

Listener = Callable[[float, str], None]
REPORT_SECONDS = 0.5


class JobError(CommandError):
    """A failure worded for users. Any details in `result` become the job's result."""

    def __init__(self, message: str, result: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.result = result or {}


class JobLost(Exception):
    """The job was cancelled, or given to another attempt."""


class Attempt:
    def __init__(self, job: Job, listener: Listener | None = None) -> None:
        self.job = job
        self.dataset = job.dataset
        self.params: dict[str, Any] = job.params
        self.published: list[str] = job.published
        self._listener = listener
        self._lines = job.log.splitlines()
        self._lost = threading.Event()

    def progress(self, share: float, message: str = "") -> None:
        """Say how far the job is, from 0 to 1. It touches no database, and raises `JobLost` after a cancel."""
        if self._lost.is_set():
            raise JobLost
        _doubt_connection()
        self.job.progress = min(1.0, max(0.0, float(share)))
        self.job.message = message or self.job.message
        if self._listener:
            self._listener(self.job.progress, self.job.message)

    def log(self, text: str) -> None:
        self._lines.append(f"{timezone.now():%H:%M:%S} {text}")

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that commits only if this attempt still holds the job."""
        _doubt_connection()
        with transaction.atomic():
            yield
            # Last, so that the job's row stays free for progress and for a cancel while the body runs.
            self.save()

    @contextmanager
    def publishing(self, step: str = WHOLE_JOB) -> Iterator[None]:
        """The transaction that makes the job's work visible, exactly once.

        A job that dies after it is not run again. One that publishes several times names each step, and skips those
        that it finds in `self.published`.
        """
        _doubt_connection()
        with transaction.atomic():
            yield
            self.save(published=[*self.published, step])
        self.published.append(step)

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        """If the process dies in the body, later attempts find the name in `job.broken_off`."""
        self.save(broken_off=[*self.job.broken_off, name])
        yield
        self.save(broken_off=self.job.broken_off)

    def save(self, **changes: Any) -> None:
        """Store the progress, the log and these changes, and renew the lease. Raises `JobLost` if it is too late."""
        _doubt_connection()
        held = Job.objects.filter(pk=self.job.pk, attempt=self.job.attempt, status=Status.RUNNING)
        if not held.update(**{**self._report(), "lease_until": lease_end(), "overdue": False, **changes}):
            self._lost.set()
            raise JobLost

    @contextmanager
    def kept_alive(self) -> Iterator[None]:
        """Save from another thread, and so over another connection, while the body runs."""
        # No other connection can see a job that was made in a transaction that is still open.
        if connection.in_atomic_block:
            yield
            return
        done = threading.Event()
        heartbeat = threading.Thread(target=self._beat, args=[done], daemon=True)
        heartbeat.start()
        try:
            yield
        finally:
            done.set()
            heartbeat.join()

    def _report(self) -> dict[str, Any]:
        return {"progress": self.job.progress, "message": self.job.message, "log": "\n".join(self._lines)}

    def _beat(self, done: threading.Event) -> None:
        saved, renew_at = None, 0.0
        while not done.wait(REPORT_SECONDS):
            if (report := self._report()) == saved and time.monotonic() < renew_at:
                continue
            try:
                self.save()
                saved, renew_at = report, time.monotonic() + settings.JOB_LEASE_SECONDS / 10
            except JobLost:
                break
            except Error:
                # The database is busy or restarting: the next beat connects anew.
                connection.close()
        connection.close()


def _doubt_connection() -> None:
    """Have Django test the connection at its next use, as it does between requests.

    A server or a firewall may drop it while a long computation leaves it idle.
    """
    if not connection.in_atomic_block:
        connection.health_check_done = False

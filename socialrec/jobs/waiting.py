"""Waiting for jobs, and doing them in this process when no worker does."""

import sys
import time
from importlib import import_module
from typing import Any

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User

from socialrec.celery import app
from socialrec.datasets.models import Dataset
from socialrec.jobs.attempt import Attempt, JobError, Listener
from socialrec.jobs.models import ATTEMPTS, Job, Status, Worker
from socialrec.jobs.queue import announce, cancel, cancel_parts, create, send
from socialrec.jobs.sweeping import sweep

POLL_SECONDS = 0.1


def run_here(job: Job, listener: Listener | None = None) -> None:
    """Run a job's Celery task in this process, unless a worker has it already."""
    if job.task not in app.tasks:
        import_module(f"{apps.get_app_config(job.task.partition('.')[0]).name}.tasks")
    app.tasks[job.task](job.pk, listener)


def run_and_wait(task: str, dataset: Dataset, title: str, params: dict[str, Any], account: User | None = None) -> Job:
    """Run a job for a command, with progress on standard error. Raises `JobError` unless it succeeds."""
    shared = bool(settings.REDIS_URL) and Worker.any_running()
    # Here it gets one attempt: a command that was killed must not be finished later, behind its user's back.
    job = create(task, dataset, title, params, account=account, last_attempt=ATTEMPTS if shared else 1)
    shared = shared and send(task, job.pk)
    printer = ProgressPrinter()
    try:
        while True:
            if job.status == Status.QUEUED and not (shared and Worker.any_running()):
                run_here(job, printer)
            job.refresh_from_db()
            if job.finished:
                break
            printer(job.progress, "Waiting for its turn" if job.status == Status.QUEUED else job.message)
            sweep()
            time.sleep(POLL_SECONDS)
    except KeyboardInterrupt:
        cancel(job)
        raise
    _require_success(job)
    return job


def run_parts(attempt: Attempt, task: str, params: list[dict[str, Any]]) -> list[dict[str, Any]]:
    parent, doing = attempt.job, attempt.job.message or "Working on parts"
    with attempt.writing():
        cancel_parts(parent)  # Those of an earlier attempt.
        parts = [
            create(task, parent.dataset, f"{parent.title}, part {number} of {len(params)}", each, parent=parent)
            for number, each in enumerate(params, 1)
        ]
    if Worker.any_running():
        for part in parts:
            announce(part)
    try:
        while unfinished := [part for part in parts if not part.finished]:
            # Workers start from the first part, so this process starts from the last.
            for part in reversed(unfinished):
                done = Job.objects.filter(pk__gte=parts[0].pk, parent=parent, status=Status.SUCCEEDED).count()
                attempt.progress(parent.progress, f"{doing} ({done} done)")
                run_here(part, lambda *_: attempt.progress(parent.progress))
                part.refresh_from_db()
                if part.finished:
                    _require_success(part)
            if not all(part.finished for part in unfinished):
                sweep()
                time.sleep(POLL_SECONDS)
    except JobError:
        cancel_parts(parent)
        raise
    return [part.result for part in parts]


class ProgressPrinter:
    """Prints each new message, but at most a few a second."""

    def __init__(self) -> None:
        self.message = ""
        self.quiet_until = 0.0

    def __call__(self, share: float, message: str) -> None:
        if message and message != self.message and time.monotonic() >= self.quiet_until:
            self.message, self.quiet_until = message, time.monotonic() + 0.3
            print(f"{share:4.0%} {message}", file=sys.stderr)


def _require_success(job: Job) -> None:
    if job.status != Status.SUCCEEDED:
        raise JobError(job.error or "The job was cancelled.", job.result)

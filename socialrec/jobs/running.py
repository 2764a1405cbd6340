"""Running a job: claim it, call its function, and record how it ended."""

import logging
import os
import socket
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from celery import Task
from django.db import IntegrityError, InterfaceError, OperationalError, connection, transaction
from django.db.models import F, Q
from django.db.models.functions import Now

from socialrec.celery import app
from socialrec.jobs.attempt import Attempt, JobError, JobLost, Listener
from socialrec.jobs.models import RESERVED, WHOLE_JOB, Job, Status, lease_end
from socialrec.jobs.queue import announce
from socialrec.shortages import shortage

logger = logging.getLogger(__name__)
Work = Callable[[Attempt], dict[str, Any] | None]
DATABASE_FAULTS = (OperationalError, InterfaceError)


def job_task(name: str, exclusive: bool = False) -> Callable[[Work], Task]:
    """Make a function in an app's `tasks.py` a Celery task that runs a job. Name it `APP_LABEL.something`.

    Exclusive jobs of one dataset run one at a time.
    """

    def register(work: Work) -> Task:
        def run(job_id: int, listener: Listener | None = None) -> None:
            if job := _claim(job_id, name, exclusive):
                # If the database is away at the end, the lease runs out and the sweeper takes over. One who listens is
                # told, since a full disk may keep the cause from being stored.
                with suppress(JobLost, *(() if listener else DATABASE_FAULTS)):
                    _attempt(work, Attempt(job, listener))
                    _announce_waiting(job)

        return app.task(name=name, shared=False, lazy=False)(run)

    return register


def process_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def _claim(job_id: int, task: str, exclusive: bool) -> Job | None:
    """Take the job, unless it has been taken, has ended, or must wait for another exclusive job."""
    with suppress(IntegrityError), transaction.atomic():
        open_to_us = Job.objects.filter(~RESERVED | Q(worker=process_name()))
        claimed = open_to_us.filter(pk=job_id, task=task, status=Status.QUEUED).update(
            status=Status.RUNNING,
            attempt=F("attempt") + 1,
            exclusive=exclusive,
            worker=process_name(),
            lease_until=lease_end(),
            overdue=False,
            started_at=Now(),
        )
        if claimed:
            return Job.objects.select_related("dataset").get(pk=job_id)
    return None


def _attempt(work: Work, attempt: Attempt) -> None:
    try:
        with attempt.kept_alive():
            # A job that failed after it had published may be retried by hand.
            result = {} if WHOLE_JOB in attempt.published else work(attempt) or {}
        attempt.save(status=Status.SUCCEEDED, finished_at=Now(), result=result, progress=1, message="")
    except JobLost:
        return
    except JobError as error:
        _fail(attempt, str(error), result=error.result)
    except Exception as error:
        if is_passing_fault(error):
            if not connection.in_atomic_block:
                connection.close()
            give_up_attempt(attempt, f"The database failed: {error}")
        else:
            _fail(attempt, explain(attempt, error))


def is_passing_fault(error: Exception) -> bool:
    """Whether the database went away, so that another attempt may do better."""
    return isinstance(error, DATABASE_FAULTS) and not shortage(error)


def explain(attempt: Attempt, error: Exception) -> str:
    """The cause of an error that was not raised for users, whose traceback goes to the job's log."""
    attempt.log("".join(traceback.format_exception(error)))
    if cause := shortage(error):
        return cause
    logger.error("Job %s failed", attempt.job.pk, exc_info=error)
    return f"An unexpected error stopped it: {error!r}"


def give_up_attempt(attempt: Attempt, cause: str) -> None:
    """End an attempt that a fault broke off. The job is queued again while it has attempts left."""
    job = attempt.job
    # The connection may have broken just as a commit went through.
    job.refresh_from_db(fields=["published"])
    attempt.log(f"Attempt {job.attempt} was broken off. {cause}")
    if WHOLE_JOB in job.published:
        attempt.save(status=Status.SUCCEEDED, finished_at=Now(), progress=1, message="")
    elif job.attempt < job.last_attempt:
        attempt.save(status=Status.QUEUED, progress=0, message="")
        announce(job)
    else:
        _fail(attempt, cause)


def _fail(attempt: Attempt, error: str, **changes: Any) -> None:
    attempt.save(status=Status.FAILED, finished_at=Now(), error=error, **changes)


def _announce_waiting(job: Job) -> None:
    """The messages of the jobs that had to wait for an exclusive one are spent."""
    if job.exclusive:
        for waiting in Job.objects.of(job.dataset).filter(status=Status.QUEUED).order_by("pk"):
            announce(waiting)

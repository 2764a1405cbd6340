"""Putting jobs in the queue, and taking them out."""

import logging
from functools import partial
from typing import Any

from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction
from django.db.models import F
from django.db.models.functions import Now

from socialrec.datasets.models import Dataset
from socialrec.jobs.models import ATTEMPTS, WHOLE_JOB, Job, Status, lease_end
from socialrec.serving.bulkheads import Overloaded, waiting
from socialrec.shortages import shortage

logger = logging.getLogger(__name__)
TOO_LATE_TO_CANCEL = "The job has already ended or published its work."
NOTHING_TO_RETRY = "Only a job that failed or was cancelled can be retried."


def create(task: str, dataset: Dataset, title: str, params: dict[str, Any], **fields: Any) -> Job:
    """A queued job of which no worker has been told."""
    job = Job.objects.create(task=task, dataset=dataset, title=title, params=params, lease_until=lease_end(), **fields)
    job.refresh_from_db(fields=["lease_until"])
    return job


def submit(
    task: str, dataset: Dataset, title: str, params: dict[str, Any], account: User | AnonymousUser | None = None
) -> Job:
    """Queue a job for a worker, and return at once."""
    job = create(task, dataset, title, params, account_id=account.pk if account else None)
    announce(job)
    return job


def announce(job: Job) -> None:
    """Tell the workers of a queued job, once they can see its row."""
    transaction.on_commit(partial(send, job.task, job.pk))


def send(task: str, *args: Any) -> bool:
    """Hand a message to the broker. If it is down no job is lost: the sweeper sends again."""
    from kombu.exceptions import OperationalError

    from socialrec.celery import app

    try:
        with waiting(keep_connection=True):
            app.send_task(task, args, ignore_result=True)
    except (OperationalError, OSError, Overloaded) as error:
        logger.warning("The broker did not take %s: %s", task, shortage(error) or error)
        return False
    return True


@transaction.atomic
def cancel(job: Job) -> bool:
    """Stop a job and its parts, unless it has ended or published. A running attempt can write nothing from now on."""
    held = Job.objects.unfinished().select_for_update().filter(pk=job.pk).first()
    if held is None or WHOLE_JOB in held.published:
        return False
    Job.objects.filter(pk=job.pk).update(status=Status.CANCELLED, finished_at=Now())
    cancel_parts(job)
    return True


def cancel_parts(job: Job) -> None:
    Job.objects.unfinished().filter(parent=job).update(status=Status.CANCELLED, finished_at=Now())


def retry(job: Job) -> bool:
    """Queue a failed or cancelled job again. The steps that it has published stay published."""
    queued = Job.objects.filter(pk=job.pk, status__in=[Status.FAILED, Status.CANCELLED]).update(
        status=Status.QUEUED,
        last_attempt=F("attempt") + ATTEMPTS,
        lease_until=lease_end(),
        worker="",
        broken_off=[],
        progress=0,
        message="",
        error="",
        result={},
        finished_at=None,
    )
    if queued:
        announce(job)
    return bool(queued)

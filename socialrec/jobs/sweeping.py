"""Recovery: finding the jobs whose worker or message was lost."""

import os
import socket

from django.conf import settings
from django.db import transaction
from django.db.models.functions import Now

from socialrec.jobs.attempt import Attempt
from socialrec.jobs.models import RESERVED, Job, Status, lease_end
from socialrec.jobs.queue import send
from socialrec.jobs.running import give_up_attempt


def sweep() -> None:
    """Safe to run at any time, in any number of processes."""
    running = Job.objects.filter(status=Status.RUNNING)
    for job in running.only("worker", "attempt"):
        if _has_died(job.worker):
            _take_back(job, "The process that ran the job was stopped, or ran out of memory.")

    # A lease must run out twice. After a database restart or a long write lock every lease has run out once, and the
    # workers that are alive need a chance to say so.
    for job in running.filter(lease_until__lt=Now()).only("attempt", "overdue"):
        if job.overdue:
            _take_back(job, "The worker that ran the job stopped answering.", overdue=True)
        else:
            running.filter(pk=job.pk, lease_until__lt=Now()).update(overdue=True, lease_until=lease_end())

    unclaimed = Job.objects.filter(status=Status.QUEUED, lease_until__lt=Now())
    for job in unclaimed.filter(RESERVED).only("pk"):
        unclaimed.filter(pk=job.pk).update(status=Status.FAILED, finished_at=Now(), error="Its command was stopped.")
    for job in unclaimed.exclude(RESERVED).only("task").order_by("pk"):
        if not send(job.task, job.pk):
            break
        Job.objects.filter(pk=job.pk).update(lease_until=lease_end())


def _has_died(worker: str) -> bool:
    """Only with the embedded broker is every worker a process of this machine, which need not be waited out."""
    host, _, pid = worker.rpartition(":")
    if settings.REDIS_URL or host != socket.gethostname():
        return False
    try:
        os.kill(int(pid), 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)  # and not another user's process
    return False


@transaction.atomic
def _take_back(seen: Job, cause: str, **still: bool) -> None:
    jobs = Job.objects.select_for_update(skip_locked=True)
    if job := jobs.filter(pk=seen.pk, attempt=seen.attempt, status=Status.RUNNING, **still).first():
        give_up_attempt(Attempt(job), cause)

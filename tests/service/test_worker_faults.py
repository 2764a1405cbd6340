"""Real workers are killed, frozen and cancelled in the middle of real runs."""

import os
import signal

import psutil
import pytest
from django.db import transaction
from django.urls import reverse

from scoring.models import Run
from socialrec.datasets.models import Field
from socialrec.jobs.models import ATTEMPTS, Job, Status
from socialrec.jobs.queue import cancel, retry, submit
from tests.servers import alive, finished, wait_for

POPULARITY = {"task": "items", "method": "popularity"}


@pytest.fixture
def start_worker(start):
    return lambda: start("worker", "--concurrency", 1, SOCIALREC_LEASE_SECONDS="2")


def test_a_run_whose_worker_is_killed_publishes_once_and_readers_keep_the_last_good_run(
    start_worker, town, score, api, reader, generated_tables, gates
):
    start_worker()
    site, last_good = api(reader, town), score(town, **POPULARITY).pk

    def run_read():
        answer = site.get(reverse("api-items", args=["town", generated_tables["users"]["id"][0]])).json()
        assert len(answer["results"]) == 10
        return answer["run"]["id"]

    for moment in ("before", "inside", "after"):
        gate = next(gates)
        job = submit("service.score", town, "Score", POPULARITY | {moment: gate.path})
        os.kill(gate.reached().pop(), signal.SIGKILL)
        assert (run_read() == last_good) == (moment != "after")
        gate.open()
        assert (finished(job).status, job.attempt) == (Status.SUCCEEDED, 2)
        last_good = Run.objects.get(job=job, published_at__isnull=False).pk
        assert run_read() == last_good


def test_a_job_that_kills_every_worker_fails_with_its_cause_and_the_next_one_runs(start_worker, club):
    start_worker()
    job = finished(submit("service.die", club, "Die", {}))
    assert (job.status, job.attempt) == (Status.FAILED, ATTEMPTS)
    assert "stopped" in job.error
    assert finished(submit("service.publish", club, "Publish", {})).status == Status.SUCCEEDED


def test_a_frozen_worker_that_wakes_too_late_publishes_nothing(start, club, gate, gates):
    start("worker", "--concurrency", 2, SOCIALREC_LEASE_SECONDS="2")
    job = submit("service.publish", club, "Publish", {"before": gate.path})
    frozen = psutil.Process(gate.reached().pop())
    with transaction.atomic():  # While we hold SQLite's write lock, it cannot be frozen with it.
        Job.objects.filter(pk=job.pk).update(title="Publish")
        frozen.suspend()
    gate.reached(by=2)
    gate.open()
    assert finished(job).status == Status.SUCCEEDED
    frozen.resume()
    # Two jobs at once need both processes, so the woken one has then left the first job.
    later = next(gates)
    for _ in range(2):
        submit("service.invert", club, "Invert", {"number": 1, "before": later.path})
    assert frozen.pid in later.reached(by=2)
    assert [field.name for field in Field.objects.all()] == [f"job {job.pk}, attempt 2"]


def test_a_job_outlives_the_loss_of_its_whole_worker(start_worker, club, gate):
    lost = start_worker()
    job = submit("service.publish", club, "Publish", {"inside": gate.path})
    process = psutil.Process(gate.reached().pop())
    lost.process.kill()
    wait_for(lambda: not alive([process]))
    gate.open()
    start_worker()
    assert finished(job).status == Status.SUCCEEDED
    assert Field.objects.count() == 1


def test_a_cancel_frees_the_worker_and_a_retry_finishes_the_job(start_worker, club, gate):
    start_worker()
    job = submit("service.publish", club, "Publish", {"before": gate.path})
    wait_for(lambda: job.refresh_from_db() or job.message == "Waiting before")
    assert (job.progress, job.log[-5:]) == (0.5, "Began")
    assert cancel(job)
    assert finished(submit("service.invert", club, "Invert", {"number": 2})).result == {"inverse": 0.5}
    assert not Field.objects.exists()
    gate.open()
    assert retry(job)
    assert finished(job).status == Status.SUCCEEDED
    assert Field.objects.count() == 1


@pytest.mark.parametrize(("ending", "status"), [(signal.SIGKILL, Status.FAILED), (signal.SIGINT, Status.CANCELLED)])
def test_the_job_of_a_stopped_command_is_not_finished_behind_its_back(start, start_worker, club, gate, ending, status):
    call = f"run_and_wait('service.publish', Dataset.objects.get(), 'Publish', {{'before': {gate.path!r}}})"
    # A shell leaves SIGINT ignored in what it runs in the background.
    preamble = "import signal; signal.signal(2, signal.default_int_handler); from socialrec.jobs.waiting import *"
    command = start("shell", "--no-imports", "-c", f"{preamble}; {call}", SOCIALREC_LEASE_SECONDS="2")
    gate.reached()
    command.process.send_signal(ending)
    command.process.wait()
    gate.open()
    start_worker()
    assert finished(Job.objects.get()).status == status
    assert not Field.objects.exists()

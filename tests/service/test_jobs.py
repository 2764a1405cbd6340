"""The life of a job, in one process."""

from datetime import timedelta

import pytest
from django.utils import timezone

from socialrec.datasets.models import Dataset, Field
from socialrec.jobs.attempt import Attempt, JobError, JobLost
from socialrec.jobs.models import ATTEMPTS, Job, Status
from socialrec.jobs.queue import cancel, create, retry
from socialrec.jobs.sweeping import sweep
from socialrec.jobs.waiting import run_and_wait, run_here


def held_elsewhere(club, task="service.publish", **fields):
    """A job that a worker on another machine has claimed."""
    return create(task, club, "Publish", {}, **{"status": Status.RUNNING, "attempt": 1, "worker": "far:1", **fields})


def sweep_after_the_lease(job):
    Job.objects.update(lease_until=timezone.now() - timedelta(hours=1))
    sweep()
    job.refresh_from_db()
    return job.status


def test_a_job_keeps_its_result_and_log(club):
    job = run_and_wait("service.publish", club, "Publish", {})
    assert (job.status, job.progress, job.result) == (Status.SUCCEEDED, 1, {"answer": 42})
    assert job.log.endswith("Began")


def test_a_doubled_message_runs_the_job_once(club):
    job = create("service.publish", club, "Publish", {})
    run_here(job)
    run_here(job)
    assert Field.objects.count() == 1


def test_a_message_for_another_task_leaves_the_job_alone(club):
    job = create("service.publish", club, "Publish", {})
    run_here(Job(pk=job.pk, task="service.refuse"))
    assert Job.objects.get().status == Status.QUEUED


def test_a_refusal_keeps_its_words_and_details(club):
    with pytest.raises(JobError, match=r"^There is nothing to score\.$"):
        run_and_wait("service.refuse", club, "Refuse", {})
    assert Job.objects.values_list("status", "result").get() == (Status.FAILED, {"rows": 0})


def test_a_bug_fails_the_job_and_logs_the_traceback(club):
    with pytest.raises(JobError, match="division by zero"):
        run_and_wait("service.invert", club, "Invert", {"number": 0})
    assert "Traceback" in Job.objects.get().log


def test_a_silent_worker_loses_the_job_after_two_leases(club):
    job = held_elsewhere(club)
    assert sweep_after_the_lease(job) == Status.RUNNING
    assert sweep_after_the_lease(job) == Status.QUEUED
    assert "stopped answering" in job.log


def test_a_worker_that_answers_late_keeps_the_job(club):
    job = held_elsewhere(club)
    sweep_after_the_lease(job)
    Attempt(job).save()
    assert sweep_after_the_lease(job) == Status.RUNNING


def test_the_last_attempt_fails_with_its_cause(club):
    job = held_elsewhere(club, attempt=ATTEMPTS, overdue=True)
    assert sweep_after_the_lease(job) == Status.FAILED
    assert "stopped answering" in job.error


def test_a_job_that_died_after_publishing_is_not_run_again(club):
    job = held_elsewhere(club)
    with Attempt(job).publishing():
        pass
    assert not cancel(job)
    sweep_after_the_lease(job)
    assert sweep_after_the_lease(job) == Status.SUCCEEDED


def test_the_next_attempt_knows_which_steps_were_published(club):
    job = held_elsewhere(club)
    with Attempt(job).publishing("ties"):
        pass
    sweep_after_the_lease(job)
    assert sweep_after_the_lease(job) == Status.QUEUED
    assert Attempt(job).published == ["ties"]


@pytest.mark.parametrize("transaction", [Attempt.publishing, Attempt.writing])
@pytest.mark.parametrize("change", [{"attempt": 2}, {"status": Status.CANCELLED}])
def test_an_attempt_that_has_lost_its_job_writes_nothing(club, transaction, change):
    attempt = Attempt(held_elsewhere(club))
    Job.objects.update(**change)
    with pytest.raises(JobLost), transaction(attempt):
        Field.objects.create(dataset=club, name="late")
    assert not Field.objects.exists()
    with pytest.raises(JobLost):
        attempt.progress(0.9)


def test_a_cancelled_job_runs_only_once_retried(club):
    job = create("service.publish", club, "Publish", {})
    assert cancel(job)
    run_here(job)
    assert not Field.objects.exists()
    assert retry(job)
    run_here(job)
    assert Field.objects.count() == 1
    assert not retry(job)


def test_exclusive_jobs_of_one_dataset_take_turns(club):
    first = held_elsewhere(club, "service.publish_alone", exclusive=True)
    second = create("service.publish_alone", club, "Second", {})
    run_here(second)
    assert not Field.objects.exists()
    run_and_wait("service.publish_alone", Dataset.objects.create(name="other"), "Elsewhere", {})
    cancel(first)
    run_here(second)
    assert Field.objects.filter(dataset=club).count() == 1


def test_a_job_does_its_own_parts_when_no_worker_does(club):
    job = run_and_wait("service.split", club, "Split", {"parts": [{"number": 1}, {"number": 2}, {"number": 4}]})
    assert job.result == {"inverses": [1, 0.5, 0.25]}


def test_a_failed_part_fails_the_job_and_cancels_the_rest(club):
    with pytest.raises(JobError, match="division by zero"):
        run_and_wait("service.split", club, "Split", {"parts": [{"number": 1}, {"number": 0}]})
    assert not Job.objects.unfinished().exists()


def test_a_job_whose_command_died_before_starting_it_is_left_by_workers_and_fails(club):
    job = create("service.publish", club, "Publish", {}, worker="far:1")
    run_here(job)
    assert sweep_after_the_lease(job) == Status.FAILED
    assert not Field.objects.exists()
    assert retry(job)
    run_here(job)
    assert Field.objects.count() == 1

"""One method never holds up the others."""

import pytest

from scoring.methods.registry import TASKS
from scoring.models import Run
from scoring.runs.current import SCORE_TASK, current_runs
from scoring.task_settings import default_method, set_default_method
from socialrec.jobs.attempt import JobError
from socialrec.jobs.models import Status
from socialrec.jobs.queue import submit
from socialrec.jobs.waiting import run_and_wait
from tests.servers import finished


@pytest.fixture
def circle(make_dataset, generated_tables):
    """Ties feed items, and influence stands alone."""
    tables = {kind: generated_tables[kind] for kind in ("friendships", "ratings")}
    return make_dataset(interactions=generated_tables["interactions"][["user", "to_user", "type"]], **tables)


def published(dataset):
    return list(current_runs(dataset).order_by("published_at").values_list("task", "method"))


def test_each_default_is_published_before_any_other_method(circle, score):
    set_default_method(circle, "ties", "count")
    score(circle)
    # The default for items reads `auto` for ties.
    first = [("ties", "count"), ("ties", "auto"), ("items", "auto"), ("influence", default_method(circle, "influence"))]
    assert published(circle)[:4] == first
    assert ("items", "srui") in published(circle)[4:]


@pytest.mark.parametrize(
    ("stage", "fault", "cause"),
    [("fit", lambda: 1 / 0, "division by zero"), ("rank", lambda: bytearray(2**60), "not enough memory")],
)
def test_a_method_that_fails_is_reported_and_the_rest_are_published(circle, monkeypatch, stage, fault, cause):
    monkeypatch.setattr(TASKS["ties"].implementation("auto"), stage, lambda *_: fault())
    with pytest.raises(JobError, match=f"^{TASKS['ties'].title}.*{cause}"):
        run_and_wait(SCORE_TASK, circle, "Score", {})
    assert {("ties", "afp-ih"), ("items", "auto"), ("items", "srui")} <= set(published(circle))
    assert not Run.objects.filter(task="ties", method="auto").exists()


def test_a_method_that_kills_its_worker_is_left_out_and_the_rest_are_published(circle, start):
    start("worker", "--concurrency", 1, SOCIALREC_LEASE_SECONDS="2")
    job = finished(submit("service.score", circle, "Score", {"deadly": "ties/auto"}))
    assert job.status == Status.FAILED
    assert job.error.startswith(TASKS["ties"].title)
    assert {("ties", "afp-ih"), ("items", "auto"), ("items", "srui")} <= set(published(circle))

"""The Celery tasks of scoring. Each imports its mathematics when it runs, so that an idle worker stays small."""

from typing import Any

from scoring.calibration import tasks as calibration_tasks  # noqa: F401 (Celery looks for tasks only here)
from scoring.evaluation.records import EVALUATE_TASK
from scoring.runs import upkeep
from scoring.runs.current import RANK_TASK, SCORE_TASK
from scoring.runs.prune import prune
from socialrec.celery import app
from socialrec.datasets.retention import expire_events
from socialrec.datasets.write_ahead_log import truncate_log
from socialrec.jobs.attempt import Attempt
from socialrec.jobs.running import job_task


@job_task(SCORE_TASK)
def score(attempt: Attempt) -> dict[str, Any]:
    from scoring.runs import job

    return job.score(attempt)


@job_task(RANK_TASK)
def rank(attempt: Attempt) -> None:
    from scoring.runs import job

    job.rank_part(attempt)


@job_task(EVALUATE_TASK)
def evaluate(attempt: Attempt) -> dict[str, Any]:
    from scoring.evaluation import job

    return job.run(attempt)


@app.task(name="scoring.rescore_due")
def rescore_due() -> None:
    upkeep.refit_outdated()
    expire_events()
    upkeep.rescore_due()
    upkeep.follow_events()
    upkeep.complete_erasures()
    prune()
    truncate_log()

"""Fits a method within a job, without making a run of it."""

from typing import Any

from scoring.fitting import context_for
from scoring.loading import Loaded
from scoring.methods.base import CannotFit
from scoring.methods.registry import TASKS
from scoring.parameters import params_for
from scoring.planning import CannotScore
from scoring.runs import params_of
from socialrec.jobs.attempt import Attempt, JobError


def fit(attempt: Attempt, loaded: Loaded, task: str, method: str, shares: tuple[float, float], **upstream: Any) -> Any:
    """Under the dataset's settings. Its progress takes up the job's from the first of `shares` to the second."""
    context = context_for(loaded.dataset, 0, attempt.progress, upstream)
    try:
        params = params_for(task, method, params_of(loaded.dataset, task))
        return TASKS[task].implementation(method).fit(loaded.data, params, context.part(*shares))
    except (CannotFit, CannotScore) as error:
        raise JobError(error.args[0]) from None

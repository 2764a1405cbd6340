"""Fits a method within a job, without making a run of it."""

from typing import Any

from scoring.methods.base import CannotFit
from scoring.methods.fitting import Fitter
from scoring.methods.steps import upstream_of
from scoring.runs.fit import context_for
from scoring.runs.load import Loaded
from scoring.task_settings import all_params
from socialrec.jobs.attempt import Attempt, JobError


def fit(attempt: Attempt, loaded: Loaded, task: str, method: str, shares: tuple[float, float], **upstream: Any) -> Any:
    """Under the dataset's settings. Its progress takes up the job's from the first of `shares` to the second."""
    fitter, step = Fitter(all_params(loaded.dataset), loaded.dataset.counts), (task, method)
    if before := upstream_of(loaded.dataset.counts, step):
        fitter.upstream[before] = upstream.get(before[0])
    try:
        return fitter.fit(step, loaded.data, context_for(loaded.dataset, 0, attempt.progress).part(*shares))
    except CannotFit as error:
        raise JobError(error.args[0]) from None

"""The evaluation job. Its result holds each task's figures, under the task's name."""

from dataclasses import asdict
from functools import partial
from typing import Any

from scoring.evaluation.records import tasks_to_evaluate
from scoring.fitting import context_for, tables_of
from scoring.freshness import label_edits
from scoring.loading import load
from scoring.methods.evaluation.bench import evaluate
from scoring.methods.registry import TASKS
from scoring.parameters import params_for
from scoring.planning import CannotScore, Step, chain
from scoring.runs import all_params
from socialrec.jobs.attempt import Attempt, JobError


def run(attempt: Attempt) -> dict[str, Any]:
    dataset, seed = attempt.dataset, attempt.params.get("seed", 0)
    settings = all_params(dataset)
    try:
        tasks = tasks_to_evaluate(dataset, attempt.params.get("task"))
        steps: set[Step] = {
            step for task in tasks for method in TASKS[task].methods for step in chain(dataset.counts, (task, method))
        }
        for task, method in steps:
            params_for(task, method, TASKS[task].settings_for(method, settings))
    except CannotScore as error:
        raise JobError(error.args[0]) from None
    attempt.progress(0, "Reading the data")
    loaded = load(dataset, tables_of(steps))

    def report(task: str, share: float, message: str) -> None:
        attempt.progress((tasks.index(task) + share) / len(tasks), f"{TASKS[task].title}: {message}")

    results = {}
    for task in tasks:
        result = evaluate(task, loaded.data, settings, context_for(dataset, seed, partial(report, task), {}))
        attempt.log(f"{TASKS[task].title}: {result.verdict}")
        read = {"revision": loaded.dataset.revision, "label_edits": label_edits(loaded.dataset, task), "seed": seed}
        results[task] = asdict(result) | read
    return results

"""Fits the steps of a plan, handing each the fit that it depends on."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from django.conf import settings

from scoring.freshness import Inputs, label_edits, recipe
from scoring.methods.base import Context
from scoring.methods.catalogue import FIT_VERSION
from scoring.methods.community import Community
from scoring.methods.registry import TASKS
from scoring.methods.steps import Step, chain, upstream_of
from scoring.models import Run
from scoring.parameters import params_for
from scoring.pruning import cache_folder
from scoring.runs import all_params, current_run, fitted, has_fit
from socialrec.datasets.models import Dataset

Progress = Callable[[float, str], None]


def tables_of(steps: Iterable[Step]) -> set[str]:
    return {kind for task, _ in steps for kind in TASKS[task].tables}


def context_for(dataset: Dataset, seed: int, progress: Progress, upstream: Mapping[str, Any]) -> Context:
    cache = cache_folder(dataset.pk)
    cache.mkdir(parents=True, exist_ok=True)
    vectors = None if settings.WORD_VECTORS.lower() in ("", "none") else settings.WORD_VECTORS
    return Context(seed=seed, progress=progress, upstream=upstream, cache=cache, word_vectors=vectors)


class Fitter:
    """One job's fits of one moment's data. A fit that a later step reads is kept for it."""

    def __init__(self, dataset: Dataset, steps: list[Step], seed: int, as_before: bool = False) -> None:
        """With `as_before`, a step that has a run keeps that run's parameters and seed."""
        self.dataset, chosen = dataset, all_params(dataset)
        needed = {one for step in steps for one in chain(dataset.counts, step)}
        self._inputs = {
            (task, method): Inputs(TASKS[task].settings_for(method, chosen), seed) for task, method in needed
        }
        self._before = {step: run for step in needed if as_before and (run := current_run(dataset, *step))}
        self._inputs |= {step: Inputs(run.params, run.seed) for step, run in self._before.items()}
        self.read_later = {upstream_of(dataset.counts, step) for step in steps}
        self._kept: dict[Step, Any] = {}

    def take_over(self, step: Step) -> bool:
        """Use the step's current run in place of a new fit, if that would have the same input."""
        run = current_run(self.dataset, *step)
        if run and run.recipe == recipe(self.dataset, step, self._inputs) and has_fit(run):
            self._kept[step] = fitted(run).method
        return step in self._kept

    def fit(self, step: Step, data: Community, progress: Progress) -> tuple[Any, Run]:
        """The fitted method, and its run, not yet saved."""
        task, before = TASKS[step[0]], upstream_of(self.dataset.counts, step)
        chosen, seed = self._inputs[step]
        params = params_for(*step, chosen)
        upstream = {before[0]: self._kept[before]} if before and before in self._kept else {}
        context = context_for(self.dataset, seed, progress, upstream)
        method = task.implementation(step[1]).fit(data, params, context)
        run = Run(
            dataset=self.dataset,
            task=task.name,
            method=step[1],
            params=params.model_dump(mode="json"),
            seed=seed,
            fit_version=FIT_VERSION,
            revision=self.dataset.revision,
            # Parameters that have been changed since leave the new run as stale as the old.
            label_edits=self._before[step].label_edits
            if step in self._before
            else label_edits(self.dataset, task.name),
            report=method.report(),
        )
        if failed := [TASKS[one[0]].title for one in chain(self.dataset.counts, step)[:-1] if one not in self._kept]:
            run.report["notes"] = [f"{failed[0]} could not be scored, so this run goes without.", *run.notes]
        else:
            run.recipe = recipe(self.dataset, step, self._inputs)
        if step in self.read_later:
            self._kept[step] = method
        return method, run

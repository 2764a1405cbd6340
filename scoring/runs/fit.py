"""Fits the steps of a plan, and describes each fit as a run."""

from collections.abc import Callable, Iterable
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.utils import timezone

from scoring.methods.base import CannotFit, Context, Params
from scoring.methods.community import Community
from scoring.methods.fitting import Fitter, params_for
from scoring.methods.models.text import UNREACHABLE, vectors_named
from scoring.methods.registry import TASKS
from scoring.methods.steps import Step, chain, upstream_of
from scoring.methods.stored_names import FIT_VERSION
from scoring.models import Run
from scoring.runs.current import current_run, fitted, has_fit
from scoring.runs.freshness import OUT_OF_DATE, Inputs, input_hash, last_event, settings_name, versions_read
from scoring.runs.plan import with_upstream
from scoring.runs.prune import cache_folder
from scoring.runs.variants import Overrides, variants_of
from scoring.task_settings import all_params
from socialrec.datasets.models import Dataset

Progress = Callable[[float, str], None]
# A fit also depends on the day, as rows dated in the future come to count. A nightly job must never find it settled.
SETTLED_FOR = timedelta(hours=12)


def tables_of(steps: Iterable[Step]) -> set[str]:
    return {kind for task, _ in steps for kind in TASKS[task].tables}


def context_for(dataset: Dataset, seed: int, progress: Progress) -> Context:
    cache = cache_folder(dataset.pk)
    cache.mkdir(parents=True, exist_ok=True)
    return Context(seed=seed, progress=progress, cache=cache, word_vectors=vectors_named(settings.WORD_VECTORS))


class RunFitter:
    """One job's fits of one moment's data, each with its run."""

    def __init__(self, dataset: Dataset, steps: list[Step], seed: int, as_before: bool = False) -> None:
        """With `as_before`, a step that has a run keeps that run's parameters and seed."""
        self.dataset, chosen = dataset, all_params(dataset)
        self._last_event = last_event()
        self.variants = variants_of(dataset)
        self._fitter = Fitter(chosen, dataset.counts)
        self._inputs: dict[Step, Inputs] = {}
        for task, method in with_upstream(dataset.counts, steps):
            before = current_run(dataset, task, method) if as_before else None
            today = Inputs(TASKS[task].settings_for(method, chosen), seed)
            self._inputs[task, method] = Inputs(before.params, before.seed) if before else today
        # Each of these is a run of its own, so the fitter must not make one in passing.
        self.read_later = {upstream for step in steps if (upstream := upstream_of(dataset.counts, step))}
        self._fitter.upstream = dict.fromkeys(self.read_later)

    def reuse(self, step: Step) -> bool:
        """Use the step's current run in place of a new fit, if that would have the same input."""
        run = self._fresh_run(step)
        if run is None or not all(self._fresh_run(step, variant) for variant in self.variants.get(step, ())):
            return False
        self._fitter.upstream[step] = fitted(run).method
        return True

    def is_settled(self, step: Step) -> bool:
        """Whether nothing that the input hash leaves out could give the step, or one before it, another result."""
        earliest = latest = timezone.now() - SETTLED_FOR
        upstream_versions: dict[str, int] = {}
        for task, method in chain(self.dataset.counts, step):
            run = current_run(self.dataset, task, method)
            if run is None or run.published_at is None or run.published_at < earliest:
                return False
            # A newer run before it, on the same data, had another seed or was forced. On other data, it was fitted for
            # posts that are minor here: any other change is in the input hash.
            on_same_data = all(run.versions.get(name) == version for name, version in upstream_versions.items())
            if run.published_at < latest and on_same_data:
                return False
            # A plug-in's code may have been edited, and a text model that was out of reach may be there now.
            if any(UNREACHABLE in note for note in run.notes) or TASKS[task].entry(method).role == "plug-in":
                return False
            latest, upstream_versions = run.published_at, run.versions
        return True

    def fit(self, step: Step, data: Community, progress: Progress, variant: str = "") -> tuple[Any, Run]:
        """The fitted method, and its run, not yet saved."""
        task, name = step
        inputs = self._inputs_with(step, variant)
        chosen, seed = inputs[step]
        params = params_for(step, chosen)
        method = self._fitter.fit(step, data, context_for(self.dataset, seed, progress), params)
        if step in self.read_later and not variant:
            self._fitter.upstream[step] = method
        run = Run(dataset=self.dataset, task=task, method=name, params=params.model_dump(mode="json"), seed=seed)
        run.revision, run.versions = self.dataset.revision, versions_read(self.dataset, [step])
        run.variant, run.fit_version, run.report = variant, FIT_VERSION, method.report()
        if "history_events" in run.report:  # readers add the later events to its popularity
            run.report["last_event"] = self._last_event
        if not self._are_todays(step, params, self._overrides(step, variant)):
            run.versions[settings_name(task)] = OUT_OF_DATE
        earlier = chain(self.dataset.counts, step)[:-1]
        if failed := [TASKS[one[0]].title for one in earlier if self._fitter.upstream[one] is None]:
            run.report["notes"] = [f"{failed[0]} could not be scored, so this run goes without.", *run.notes]
        else:
            run.input_hash = input_hash(self.dataset, step, inputs)
        return method, run

    def _fresh_run(self, step: Step, variant: str = "") -> Run | None:
        run = current_run(self.dataset, *step, variant)
        if run is None:
            return None
        wanted = input_hash(self.dataset, step, self._inputs_with(step, variant), run.versions)
        return run if run.input_hash == wanted and has_fit(run) else None

    def _overrides(self, step: Step, variant: str) -> Overrides:
        return self.variants[step][variant] if variant else {}

    def _inputs_with(self, step: Step, variant: str) -> dict[Step, Inputs]:
        chosen, seed = self._inputs[step]
        return self._inputs | {step: Inputs({**chosen, **self._overrides(step, variant)}, seed)}

    def _are_todays(self, step: Step, params: Params, overrides: Overrides) -> bool:
        try:
            return params == self._fitter.params(step, **overrides)
        except CannotFit:
            return False

"""Fits the steps of a plan, handing each the fit that it depends on."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from django.conf import settings

from scoring.methods.base import Context, Params
from scoring.methods.community import Community
from scoring.methods.registry import TASKS
from scoring.methods.steps import Step, upstream_of
from scoring.parameters import params_for
from scoring.pruning import cache_folder
from scoring.runs import params_of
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
    """Keeps only the fits that a later step will read."""

    def __init__(self, dataset: Dataset, data: Community, steps: list[Step], seed: int) -> None:
        self.dataset, self.data, self.seed = dataset, data, seed
        self.read_later = {upstream_of(dataset.counts, step) for step in steps}
        self._kept: dict[Step, Any] = {}

    def fit(self, step: Step, progress: Progress) -> tuple[Any, Params]:
        params = params_for(*step, params_of(self.dataset, step[0]))
        before = upstream_of(self.dataset.counts, step)
        upstream = {before[0]: self._kept[before]} if before and before in self._kept else {}
        context = context_for(self.dataset, self.seed, progress, upstream)
        method = TASKS[step[0]].implementation(step[1]).fit(self.data, params, context)
        if step in self.read_later:
            self._kept[step] = method
        return method, params

"""A dataset's rating scale, for readers of ratings outside a fit."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from django.db.models import Q

from scoring.methods.items.scale import STATED, Scale
from scoring.models import Run
from scoring.runs import current_run, params_of
from socialrec.accounts.policy import Policy
from socialrec.datasets.models import Dataset, Rating

# Where no run has read all the ratings, so many stand for them.
SAMPLE = 10_000


def stated_scale(dataset: Dataset) -> dict[str, Any]:
    params = params_of(dataset, "items")
    return {name: params.get(name) for name in STATED}


def scale_of(dataset: Dataset, run: Run | None = None) -> Scale:
    """That of the run, by default the current one, unless the manager has stated another since."""
    stated, run = stated_scale(dataset), run or current_run(dataset, "items") or current_run(dataset, "influence")
    if run and "scale" in run.report and all(run.params.get(name) == stated[name] for name in STATED):
        scale = Scale(**run.report["scale"])
        # The first ratings may have come since.
        if scale.has_values or run.revision == dataset.revision:
            return scale
    return Scale.of(_sample(dataset), stated)


def visible_ratings(policy: Policy) -> Q:
    """The policy's own, but for numbers that are no opinion: a count of plays tells as much as a play."""
    if policy.sees_raters(explicit=False) or not policy.sees_raters():
        return policy.visible_ratings
    scale = scale_of(policy.dataset)
    if scale.kind != "ratings":
        return Q(pk__in=[])
    return Q(rating__range=(scale.low, scale.high)) & ~Q(rating=scale.no_rating)


def rating_notes(dataset: Dataset, ratings: Iterable[float]) -> list[str]:
    """Sentences for an import's report, on how these ratings will be read beside those that the dataset has."""
    imported = np.asarray(ratings, float)
    known = imported if len(imported) >= SAMPLE else np.concatenate([imported, _sample(dataset)])
    notes = Scale.of(known, stated_scale(dataset)).notes(imported)
    return [*notes, "If that is wrong, state the scale under Items, Rating scale."] if notes else []


def _sample(dataset: Dataset) -> np.ndarray:
    return np.array(Rating.objects.of(dataset).values_list("rating", flat=True)[:SAMPLE], float)

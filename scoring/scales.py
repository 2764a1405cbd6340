"""A dataset's rating scale, for readers of ratings outside a fit."""

from typing import Any

import numpy as np
from django.db.models import Count, Q

from scoring.methods.items.scale import STATED, Scale
from scoring.models import Run
from scoring.runs.current import current_run
from scoring.task_settings import params_of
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


def explicit_ratings(dataset: Dataset) -> Q:
    """The rows of `ratings` that state an opinion. A count of plays, or a 0 for "no rating", is only a play."""
    scale = scale_of(dataset)
    if scale.kind != "ratings":
        return Q(pk__in=[])
    return Q(rating__range=(scale.least, scale.most)) & ~Q(rating=scale.no_rating)


def rating_notes(dataset: Dataset, ratings: np.ndarray, counts: np.ndarray) -> list[str]:
    """Sentences for an import's report, from its distinct ratings and how many rows have each."""
    # A few rows say too little of the scale, so those that the dataset has are read with them.
    stored = _sample(dataset) if counts.sum() < SAMPLE else np.zeros(0)
    scale = Scale.of(np.append(ratings, stored), stated_scale(dataset), np.append(counts, np.ones(len(stored), int)))
    notes = scale.notes(ratings, counts)
    return [*notes, "If that is wrong, state it under Items, Rating scale."] if notes else []


def stored_notes(dataset: Dataset, scale: Scale) -> list[str]:
    """How the ratings that the dataset has now are read, whether or not a run has seen them."""
    rows = Rating.objects.of(dataset).order_by().values_list("rating").annotate(Count("pk"))
    ratings, counts = np.array(rows, float).reshape(-1, 2).T
    return scale.notes(ratings, counts)


def _sample(dataset: Dataset) -> np.ndarray:
    return np.array(Rating.objects.of(dataset).values_list("rating", flat=True)[:SAMPLE], float)

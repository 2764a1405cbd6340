"""The calibration page."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from scoring.calibration import state
from socialrec.accounts.access import DatasetRequest, dataset_page
from socialrec.charts import Figure, heat_map
from socialrec.datasets.models import Dataset

LOOKS: dict[str, dict[str, Any]] = {
    "thresholds": {
        "title": "Field thresholds",
        "purpose": "Where the three-way method cuts a document’s score into positive, boundary and negative.",
        "axes": ["α: positive from", "β: negative up to"],
        "measure": "Balanced accuracy",
        "owners": "documents",
        "table": "field_votes",
        "labels": "region votes",
    },
    "weights": {
        "title": "Tie-strength weights",
        "purpose": "How AFP-IH weighs interactions, common friends and the likeness of posts. The three sum to 1.",
        "axes": ["Weight of interactions", "Weight of common friends"],
        "measure": "NDCG@50",
        "owners": "people",
        "table": "tie_scores",
        "labels": "friend scores",
    },
}


@dataset_page()
def calibration(request: DatasetRequest, dataset: Dataset) -> HttpResponse:
    described = state.describe(dataset)
    parts = [
        described[name]
        | look
        | {"count": dataset.counts.get(look["table"], 0), "figure": _figure(described[name]["search"], look)}
        for name, look in LOOKS.items()
    ]
    context = {
        "dataset": dataset,
        "parts": parts,
        "awaits_scoring": any(part["awaits_scoring"] for part in parts),
        "departs": any(part["in_use"] != part["published"] for part in parts),
    }
    return render(request, "calibration/calibration.html", described | context)


@dataset_page()
@require_POST
def calibrate(request: DatasetRequest, dataset: Dataset) -> HttpResponse:
    state.start(dataset, request.user)
    return redirect("calibration", dataset.name)


@dataset_page()
@require_POST
def reset(request: DatasetRequest, dataset: Dataset) -> HttpResponse:
    state.reset(dataset)
    messages.success(request, "Later runs will use the paper’s thresholds and weights.")
    return redirect("calibration", dataset.name)


def _figure(search: dict[str, Any] | None, look: dict[str, Any]) -> Figure | None:
    """The grid over the first two numbers of a setting, with the best cell outlined."""
    if search is None:
        return None
    cells = {tuple(trial["setting"][:2]): trial["quality"] for trial in search["grid"]}
    xs, ys = (sorted(set(values)) for values in zip(*cells, strict=True))
    best_x, best_y = search["after"]["setting"][:2]
    rows = [[cells.get((x, y)) for x in xs] for y in ys]
    x_title, y_title = look["axes"]
    figure = heat_map(rows, xs, ys, x_title, y_title, look["measure"], marked=[(ys.index(best_y), xs.index(best_x))])
    figure["data"][0]["showscale"] = False  # the cells carry their numbers, and on a phone they need the room
    return figure

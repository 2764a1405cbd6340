"""The influencers page: a ranking, and the paper's experiment, under weights that the visitor can change."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from rest_framework.exceptions import ValidationError

from recommendations.influencers.serializers import HEAVIEST, BoardSerializer
from recommendations.paging import asked_page
from scoring.methods.registry import TASKS
from scoring.models import Run
from scoring.runs.current import current_run, require_run, start_scoring
from scoring.runs.plan import CannotScore
from scoring.task_settings import update_params
from socialrec.accounts.access import DatasetRequest, Role, dataset_page
from socialrec.accounts.policy import Policy
from socialrec.datasets.models import Dataset

if TYPE_CHECKING:
    from recommendations.influencers.board import Board

PAGE_ROWS = 25
TASK = TASKS["influence"]


@dataset_page(Role.READER)
def ranking(request: DatasetRequest, dataset: Dataset) -> HttpResponse:
    def content(board: "Board") -> dict[str, Any]:
        return {"page": asked_page(request, board.page, PAGE_ROWS)}

    return _render(request, dataset, "influencers/ranking.html", content)


@dataset_page(Role.READER)
def experiment(request: DatasetRequest, dataset: Dataset) -> HttpResponse:
    def content(board: "Board") -> dict[str, Any]:
        correlations = board.correlations()
        variables = [name.replace("_", " ") for name in correlations["influence"]]
        top_tens = board.top_tens()
        return {"top_tens": top_tens, "correlations": correlations, "variables": variables}

    return _render(request, dataset, "influencers/experiment.html", content)


@dataset_page(Role.MANAGER)
@require_POST
def keep_weights(request: DatasetRequest, dataset: Dataset) -> HttpResponse:
    try:
        board, faults = _board(request.policy, require_run(dataset, TASK.name), request.POST)
        if not faults:
            update_params(dataset, TASK.name, **board.weight_values())
            start_scoring(dataset, request.user, TASK.name)
            if current_run(dataset, "items"):
                start_scoring(dataset, request.user, "items")
            messages.success(request, "The weights are saved, and take effect with this run.")
            return redirect("overview", dataset.name)
    except CannotScore as error:
        faults = [error.args[0]]
    messages.error(request, " ".join(faults))
    return redirect("influencers", dataset.name)


def _render(
    request: DatasetRequest, dataset: Dataset, template: str, content: Callable[["Board"], dict[str, Any]]
) -> HttpResponse:
    run = current_run(dataset, TASK.name)
    context = {"dataset": dataset, "task": TASK, "run": run, "needs": TASK.needs(dataset.counts), "heaviest": HEAVIEST}
    if run:
        board, faults = _board(request.policy, run, request.GET)
        context |= {"board": board, "faults": faults, "components": board.components(), **content(board)}
    return render(request, template, context)


def _board(policy: Policy, run: Run, query: QueryDict) -> tuple["Board", list[str]]:
    """The board that was asked for; failing that the run's own, with what was wrong."""
    from recommendations.influencers.board import Board

    try:
        return Board(policy, run, BoardSerializer.read(query)), []
    except ValidationError as error:
        faults = cast(dict[str, list[str]], error.detail)
        return Board(policy, run, {}), [f"{name.capitalize()}: {found[0]}" for name, found in faults.items()]

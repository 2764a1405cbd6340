"""The pages on which managers judge the votes of the whole dataset."""

from contextlib import suppress

from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from labeling import votes
from labeling.dashboard import STATUSES, dashboard_of, label_of, labels_from, questions_with
from labeling.steps import DecisionSerializer
from socialrec.accounts.access import DatasetRequest, dataset_page
from socialrec.api.errors import Conflict
from socialrec.datasets.models import Dataset

LABELS_AT_A_TIME = 30


@dataset_page()
def agreement(request: DatasetRequest, dataset: Dataset) -> HttpResponse:
    return render(request, "labeling/agreement.html", {"dataset": dataset, "dashboard": dashboard_of(dataset)})


@dataset_page()
def review(request: DatasetRequest, dataset: Dataset) -> HttpResponse:
    status = request.GET["status"] if request.GET.get("status") in STATUSES else STATUSES[0]
    questions = questions_with(dataset, status)
    rank = 0
    with suppress(ValueError):
        rank = int(request.GET.get("cursor", ""))
    labels, following = labels_from(dataset, questions, rank, LABELS_AT_A_TIME)
    context = {"status": status, "statuses": STATUSES, "total": len(questions), "rank": rank, "following": following}
    return render(request, "labeling/review.html", {"dataset": dataset, "labels": labels, **context})


@dataset_page()
@require_POST
def decide(request: DatasetRequest, dataset: Dataset) -> HttpResponse:
    sent = DecisionSerializer(data=request.POST.dict())
    if not sent.is_valid():
        raise BadRequest("That is not a decision.")
    decision = sent.validated_data
    try:
        votes.decide(dataset, request.user.username, **decision)
    except Conflict as error:
        return render(request, "labeling/decision.html", {"refusal": str(error)})
    label = label_of(dataset, decision["document"], decision["field"])
    return render(request, "labeling/decision.html", {"dataset": dataset, "label": label})

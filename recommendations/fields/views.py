"""The pages of the fields. Only managers see documents here, since these include messages and votes."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from recommendations.fields import editing
from recommendations.fields.summaries import KINDS, summaries, summary_of
from recommendations.paging import asked_page
from scoring.methods.fields import TASK
from scoring.runs.current import current_run, current_runs, scoring_jobs, start_scoring
from scoring.runs.plan import CannotScore
from socialrec.accounts.access import DatasetRequest, Role, dataset_page
from socialrec.datasets.documents import field_names
from socialrec.datasets.locks import DatasetBusy
from socialrec.datasets.models import Dataset
from socialrec.datasets.retired_votes import retirement_warnings, votes_by_field
from socialrec.datasets.tables import tables


@dataset_page(Role.READER)
def fields(request: DatasetRequest, dataset: Dataset) -> HttpResponse:
    context = _scoring_context(request, dataset)
    context["fields"] = summaries(dataset, context["run"])
    if request.policy.may_read(tables()["field_votes"]):
        names = {summary.name for summary in context["fields"]}
        context["retired"] = [(name, count) for name, count in votes_by_field(dataset).items() if name not in names]
    return render(request, "fields/fields.html", context)


@dataset_page()
def documents(request: DatasetRequest, dataset: Dataset, field: str) -> HttpResponse:
    from recommendations.fields.documents import Shelf

    context = _scoring_context(request, dataset)
    summary = summary_of(dataset, field, context["run"])
    kind = next((kind for kind in KINDS if kind == request.GET.get("kind")), "top")
    page = asked_page(request, Shelf(dataset, context["run"], field, kind).page)
    context |= {"field": summary, "kinds": KINDS, "kind": kind, "page": page}
    return render(request, "fields/documents.html", context)


@dataset_page()
def edit(request: DatasetRequest, dataset: Dataset, field: str | None = None) -> HttpResponse:
    initial = {"name": field, "seeds": " ".join(summary_of(dataset, field).seeds)} if field else {}
    form = editing.FieldForm(dataset, field, request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        if refusal := _change(request, dataset, form.save):
            form.add_error(None, refusal)
        else:
            name = form.cleaned_data["name"]
            messages.success(request, f"“{name}” is saved.")
            return redirect(reverse("field", args=[dataset.name, name]) + _method_query(request))
    votes = votes_by_field(dataset).get(field, 0) if field else 0
    context = {"dataset": dataset, "form": form, "name": field, "votes": votes, "method_query": _method_query(request)}
    return render(request, "fields/edit.html", context)


@dataset_page()
@require_POST
def remove(request: DatasetRequest, dataset: Dataset, field: str) -> HttpResponse:
    summary_of(dataset, field)
    if refusal := _change(request, dataset, lambda: editing.remove(dataset, field)):
        messages.error(request, refusal.message)
    else:
        messages.success(request, f"“{field}” is removed.")
    return redirect(reverse("fields", args=[dataset.name]) + _method_query(request))


def _change(request: DatasetRequest, dataset: Dataset, change: Callable[[], None]) -> ValidationError | None:
    """Make the change and score the fields again, if they have been scored. Returns the refusal, if there is one."""
    earlier_fields = field_names(dataset)
    try:
        change()
    except DatasetBusy as busy:
        return ValidationError(str(busy))
    except ValidationError as refusal:
        return refusal
    _tell_of_votes(request, dataset, earlier_fields)
    # A job that is under way has read the old fields.
    if current_run(dataset, TASK.name) or scoring_jobs(dataset).unfinished().exists():
        with suppress(CannotScore):  # the documents have gone since
            start_scoring(dataset, request.user, TASK.name)
    return None


def _tell_of_votes(request: DatasetRequest, dataset: Dataset, earlier_fields: list[str]) -> None:
    for warning in retirement_warnings(dataset, earlier_fields):
        messages.warning(request, warning)
    added = set(field_names(dataset)).difference(earlier_fields)
    for name, votes in votes_by_field(dataset).items():
        if name in added:
            messages.warning(request, f"The earlier votes on “{name}”, {votes:,} in all, count for this field.")


def _scoring_context(request: DatasetRequest, dataset: Dataset) -> dict[str, Any]:
    method = _chosen_method(request)
    scored = set(current_runs(dataset).filter(task=TASK.name).values_list("method", flat=True))
    return {
        "dataset": dataset,
        "run": current_run(dataset, TASK.name, method or None),
        "method": method,
        "method_query": _method_query(request),
        "methods": [entry for entry in TASK.entries if entry.name in scored | {method}],
        "needs": TASK.needs(dataset.counts),
        "job": scoring_jobs(dataset).unfinished().last(),
    }


def _chosen_method(request: DatasetRequest) -> str:
    return next((name for name in TASK.methods if name == request.GET.get("method")), "")


def _method_query(request: DatasetRequest) -> str:
    """What carries the chosen method on to the next page of the fields."""
    method = _chosen_method(request)
    return f"?method={method}" if method else ""

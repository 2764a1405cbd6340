"""The rules page, and the manager's match settings."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render

from recommendations.matches.serializers import RULE_METHODS
from scoring.methods.registry import TASKS
from scoring.runs.current import current_run, start_scoring
from scoring.task_settings import counts_of
from socialrec import charts
from socialrec.accounts.access import DatasetRequest, Role, dataset_page
from socialrec.datasets.models import Dataset
from socialrec.paging import Page, page_number

PAGE_ROWS = 10
MOST_VALUES = 12


@dataset_page(Role.READER)
def rules(request: DatasetRequest, dataset: Dataset) -> HttpResponse:
    from recommendations.matches.choices import Choices
    from recommendations.matches.rules import RuleReader

    runs = {entry: current_run(dataset, "matches", entry.name) for entry in RULE_METHODS}
    asked = [entry for entry in runs if entry.name == request.GET.get("method")]
    method = [*asked, *(entry for entry in runs if runs[entry]), *runs][0]
    context = {"dataset": dataset, "runs": runs, "method": method, "needs": TASKS["matches"].needs(counts_of(dataset))}
    if run := runs[method]:
        reader, number = RuleReader(run, Choices(dataset).params, request.policy), page_number(request)
        found = reader.rules(PAGE_ROWS + 1, (number - 1) * PAGE_ROWS)
        context |= {"run": run, "reader": reader, "page": Page(found[:PAGE_ROWS], number, len(found) > PAGE_ROWS)}
        if reader.attributes:
            name = request.GET.get("attribute", "")
            table = reader.table(name if name in reader.attributes else reader.attributes[0], MOST_VALUES)
            context |= {"table": table, **(_heat_maps(table) if table["values"] else {})}
    return render(request, "matches/rules.html", context)


@dataset_page(Role.MANAGER)
def settings(request: DatasetRequest, dataset: Dataset) -> HttpResponse:
    from recommendations.matches.choices import Choices
    from recommendations.matches.forms import SettingsForms

    choices = Choices(dataset)
    forms, faults = SettingsForms(choices, request.POST if request.method == "POST" else None), []
    if request.method == "POST" and forms.is_valid():
        try:
            choices.save(forms.changes_to)
        except ValidationError as error:
            faults = error.messages
        else:
            return _saved(request, dataset, choices.warnings)
    elif request.method == "POST":
        faults = ["Nothing was saved. Correct the marked fields."]
    context = {"dataset": dataset, "forms": forms, "faults": faults, "choices": choices}
    return render(request, "matches/settings.html", context)


def _saved(request: DatasetRequest, dataset: Dataset, warnings: list[str]) -> HttpResponse:
    is_scored = "score" in request.POST and not TASKS["matches"].needs(counts_of(dataset))
    if is_scored:
        start_scoring(dataset, request.user, "matches")
    # The settings page shows the warnings, so nobody is led away from it while there are any.
    if is_scored and not warnings:
        messages.success(request, "The match settings are saved.")
        return redirect("overview", dataset.name)
    messages.success(request, "Saved. Eligibility applies at once, and the rest from the next run.")
    return redirect("match-settings", dataset.name)


def _heat_maps(table: dict[str, Any]) -> dict[str, charts.Figure]:
    values = table["values"]
    best = [(row, values.index(value)) for row, value in enumerate(table["best"]) if value in values]
    return {
        f"{name}_map": charts.heat_map(table[name], values, values, "Recipient", "Sender", title, number_format, best)
        for name, title, number_format in (("contacts", "Contacts", ".3~s"), ("success_rates", "Positive", ".0%"))
    }

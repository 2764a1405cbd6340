from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from recommendations.events.trial import Trial
from recommendations.events.types import SAMPLE, state_types, type_counts
from recommendations.pages.search import search
from recommendations.records import find_person
from scoring.methods.items import TASK
from scoring.runs.current import current_run, start_scoring
from socialrec.accounts.access import DatasetRequest, Role, dataset_page
from socialrec.datasets.models import Dataset, Item, Person

FOUND_ITEMS = 6


@dataset_page(Role.MANAGER)
def types(request: DatasetRequest, dataset: Dataset) -> HttpResponse:
    from recommendations.events.forms import MOST_UNKNOWN, type_forms

    counts = type_counts(dataset, SAMPLE)
    forms = type_forms(dataset, counts, request.POST if request.method == "POST" else None)
    if forms.is_valid():
        state_types(dataset, {form.type: form.stated() for form in forms if form.is_edited})
        if not TASK.needs(dataset.counts):
            start_scoring(dataset, request.user, TASK.name)
        messages.success(request, "The event types are saved. Lists follow them from the next run.")
        return redirect("event-types", dataset.name)
    unknown = sum(form.is_unknown for form in forms)
    context = {
        "dataset": dataset,
        "forms": forms,
        "unknown": unknown,
        "left_out": len(counts.keys() - {form.type for form in forms}) if unknown >= MOST_UNKNOWN else 0,
        "is_sampled": dataset.counts.get("events", 0) > SAMPLE,
        "needs": TASK.needs(dataset.counts),
    }
    return render(request, "events/types.html", context)


@dataset_page(Role.MANAGER)
def try_history(request: DatasetRequest, dataset: Dataset, person: str | None = None) -> HttpResponse:
    found = None if person is None else get_object_or_404(Person.objects.of(dataset), key=person)
    trial, run = Trial.of(dataset, request.GET.getlist("item")), current_run(dataset, TASK.name)
    context: dict[str, Any] = {"dataset": dataset, "person": found, "trial": trial, "run": run}
    if run:
        record = find_person(dataset, found.key) if found else None
        context["rows"], context["why_empty"] = trial.listed(request.policy, run, record)
    if request.GET.get("q", "").strip():
        searched = search(Item.objects.of(dataset), request, "name", "key", "category")
        context |= {"query": searched["query"], "found": searched["page"].rows[:FOUND_ITEMS]}
    template = "events/try_person.html" if found else "events/try_visitor.html"
    return render(request, template, context | {"needs": TASK.needs(dataset.counts)})

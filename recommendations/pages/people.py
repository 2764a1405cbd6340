"""People search, and a person's lists."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from recommendations.lists import LISTS
from recommendations.pages.panels import panel
from recommendations.pages.search import search
from socialrec.accounts.access import DatasetRequest, Role, dataset_page
from socialrec.datasets.models import Dataset, Person

PREVIEW_ROWS = 6
PAGE_ROWS = 25


@dataset_page(Role.READER)
def people(request: DatasetRequest, dataset: Dataset) -> HttpResponse:
    found = search(Person.objects.of(dataset).defer("profile"), request, "name", "key")
    return render(request, "pages/people.html", {"dataset": dataset, **found})


@dataset_page(Role.READER)
def person(request: DatasetRequest, dataset: Dataset, person: str) -> HttpResponse:
    found = get_object_or_404(Person.objects.of(dataset), key=person)
    panels = [panel(request, dataset, found, task, PREVIEW_ROWS, parameter=name) for task, (name, _) in LISTS.items()]
    return render(request, "pages/person.html", {"dataset": dataset, "person": found, "panels": panels})


@dataset_page(Role.READER)
def whole_list(request: DatasetRequest, dataset: Dataset, person: str, task: str) -> HttpResponse:
    found = get_object_or_404(Person.objects.of(dataset), key=person)
    context = {"dataset": dataset, "person": found, "panel": panel(request, dataset, found, task, PAGE_ROWS)}
    return render(request, "pages/whole_list.html", context)

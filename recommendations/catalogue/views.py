"""Item search, and an item's page."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from recommendations.catalogue.summary import ratings_of, shows_raters, summarise_item
from recommendations.pages.search import search
from scoring.methods.registry import TASKS
from scoring.runs import current_run
from socialrec import charts
from socialrec.accounts.access import DatasetRequest, Role, dataset_page
from socialrec.datasets.models import Dataset, Item
from socialrec.paging import page_of

RATINGS_PER_PAGE = 10


@dataset_page(Role.READER)
def items(request: DatasetRequest, dataset: Dataset) -> HttpResponse:
    found = search(Item.objects.of(dataset), request, "name", "key", "category")
    return render(request, "catalogue/items.html", {"dataset": dataset, **found})


@dataset_page(Role.READER)
def item(request: DatasetRequest, dataset: Dataset, item: str) -> HttpResponse:
    found = get_object_or_404(Item.objects.of(dataset), key=item)
    summary = summarise_item(dataset, found)
    labels = [f"{bar['rating']:.4g}" for bar in summary.histogram]
    counts = {"People": [bar["count"] for bar in summary.histogram]}
    context = {
        "dataset": dataset,
        "item": found,
        "summary": summary,
        "histogram": charts.bars(labels, counts, "Rating", "People", height=220),
        "run": current_run(dataset, "items"),
        "needs": TASKS["items"].needs(dataset.counts),
    }
    if shows_raters(dataset, request.role):
        ratings = ratings_of(dataset, found).filter(user__active=True).select_related("user")
        context["page"] = page_of(ratings, request, RATINGS_PER_PAGE)
    return render(request, "catalogue/item.html", context)

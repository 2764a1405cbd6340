from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from recommendations.items.drawing import draw
from recommendations.items.neighbours import Neighbourhood
from recommendations.record import Record
from scoring.methods.items import TASK
from scoring.runs.current import current_run
from scoring.task_settings import counts_of
from socialrec.accounts.access import DatasetRequest, Role, dataset_page
from socialrec.datasets.models import Dataset, Person


@dataset_page(Role.READER)
def neighbours(request: DatasetRequest, dataset: Dataset, person: str) -> HttpResponse:
    found = get_object_or_404(Person.objects.of(dataset), key=person)
    run = current_run(dataset, "items", "srui")
    context: dict[str, Any] = {"dataset": dataset, "person": found, "run": run, "needs": TASK.needs(counts_of(dataset))}
    if run:
        record = Record(found.pk, found.key, str(found), found.active)
        around = Neighbourhood(request.policy, run, record)
        # A link from before the latest run may name someone who is no longer a neighbour.
        chosen = around.choose(request.GET.get("neighbour")) or around.choose(None)
        paths = around.paths_to(chosen) if chosen else []
        context |= {"neighbours": around.neighbours, "unnamed": around.unnamed, "chosen": chosen, "paths": paths}
        context["drawing"] = draw(record, paths) if paths else None
    return render(request, "items/neighbours.html", context)

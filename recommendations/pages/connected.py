"""Whom to look at first. On most sites, most accounts have no friends and nothing to show."""

from functools import lru_cache

from django.db.models.functions import Length

from scoring.models import RankedList
from scoring.runs.current import current_run
from socialrec.datasets.models import Dataset, Person

SHOWN = 12


def best_connected(dataset: Dataset) -> list[Person]:
    """Those with the longest lists of friends. Nobody, before friends are scored."""
    run = current_run(dataset, "ties")
    keys = _longest_lists(run.pk, run.file.name) if run else []
    people = Person.objects.filter(active=True).defer("profile").in_bulk(keys)
    return [people[key] for key in keys if key in people]


# The file's random name tells apart runs that have had the same primary key, as in a restored database.
@lru_cache(maxsize=64)
def _longest_lists(run: int, file: str) -> list[int]:
    lists = RankedList.objects.filter(run=run).order_by(Length("entries").desc(), "person_id")
    return list(lists.values_list("person_id", flat=True)[:SHOWN])

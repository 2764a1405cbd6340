"""An item's categories, and a category's items, by the rule that the runs use."""

from django.db.models import QuerySet

from scoring.methods.multivalued import commas_separate, split_values
from scoring.runs.current import current_run
from socialrec.datasets.models import Dataset, Item


def has_comma_lists(dataset: Dataset) -> bool:
    """Whether commas separate categories. A run has read the whole column already."""
    run = current_run(dataset, "items")
    if run and "commas" in run.report:
        return run.report["commas"]
    return commas_separate({"category": _cells(Item.objects.of(dataset))})


def in_category(dataset: Dataset, name: str) -> QuerySet[Item]:
    commas, mentioning = has_comma_lists(dataset), Item.objects.of(dataset).filter(category__contains=name)
    others = [cell for cell in _cells(mentioning) if name not in split_values(cell, commas)]
    return mentioning.exclude(category__in=others)


def _cells(items: QuerySet[Item]) -> list[str]:
    return list(items.values_list("category", flat=True).distinct())

"""Asks later packages what is odd about the ratings of an import. They know the scale, and this package does not."""

from typing import TYPE_CHECKING

from django.dispatch import Signal

from socialrec.datasets.models import Dataset, Rating

if TYPE_CHECKING:
    import pandas as pd

# Sent with `dataset` and `counts`, a series of how many rows have each rating. A receiver returns notes for the report.
ratings_imported = Signal()

STORED_SAMPLE = 20_000  # ratings: enough to show the scale, and read in a few milliseconds


def stored_ratings(dataset: Dataset) -> "pd.Series":
    """Counts of some of the stored ratings, since a small file shows no scale by itself."""
    from socialrec.datasets import bulk

    return bulk.read_frame(Rating.objects.of(dataset)[:STORED_SAMPLE], ["rating"])["rating"].value_counts(dropna=False)


def rating_notes(dataset: Dataset, counts: "pd.Series") -> list[str]:
    answers = ratings_imported.send(Dataset, dataset=dataset, counts=counts)
    return [note for _, notes in answers for note in notes or []]

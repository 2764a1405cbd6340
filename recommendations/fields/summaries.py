"""Each field with its seed words, and how many documents a run put in its regions."""

from dataclasses import dataclass

from django.http import Http404

from scoring.methods.fields.seed_words import is_usable, refused_seeds, split_seeds
from scoring.methods.fields.seeds import BUILT_IN
from scoring.models import Run
from socialrec.datasets.documents import field_names
from socialrec.datasets.models import Dataset, Field

# The kinds of a field's documents that can be listed, with their titles.
KINDS = {"top": "Top", "boundary": "Boundary", "disputed": "Most disputed"}


@dataclass(frozen=True)
class Summary:
    name: str
    seeds: list[str]
    refused_seeds: list[str]  # written in the table, but not used
    documents: dict[str, int] | None  # by region; None if the run is older than the field

    @property
    def total(self) -> int:
        return sum((self.documents or {}).values())


def summaries(dataset: Dataset, run: Run | None = None) -> list[Summary]:
    written = dict(Field.objects.of(dataset).values_list("name", "seeds"))
    sizes = run.report["documents"] if run else {}
    return [
        Summary(name, _used(name, written.get(name, "")), refused_seeds(written.get(name, "")), sizes.get(name))
        for name in field_names(dataset)
    ]


def summary_of(dataset: Dataset, name: str, run: Run | None = None) -> Summary:
    for summary in summaries(dataset, run):
        if summary.name == name:
            return summary
    raise Http404("The dataset has no such field.")


def _used(name: str, written: str) -> list[str]:
    return list(filter(is_usable, split_seeds(written))) or BUILT_IN.get(name.lower(), [])

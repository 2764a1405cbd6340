"""Adding, changing and removing a field. Votes go by the field's name, and no edit here touches them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms

from recommendations.reasons import counted, listed
from scoring.methods.fields.seed_words import refusal, refused_seeds, split_seeds
from socialrec.datasets.documents import DEFAULT_FIELDS
from socialrec.datasets.models import Dataset, Field
from socialrec.datasets.retired_votes import votes_by_field
from socialrec.datasets.tables import ID_LENGTH
from socialrec.datasets.writing import changing

LONGEST_SEEDS = 10_000


class FieldForm(forms.Form):
    name = forms.CharField(max_length=ID_LENGTH)
    seeds = forms.CharField(
        label="Seed words",
        required=False,
        max_length=LONGEST_SEEDS,
        widget=forms.Textarea({"rows": 5}),
        help_text="Words typical of the field, between spaces or commas. Ten or more in each language work best.",
    )
    alone = forms.BooleanField(
        label="Drop the six default fields",
        required=False,
        help_text="They suit everyday life, and few special topics.",
    )

    def __init__(self, dataset: Dataset, old_name: str | None, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.dataset, self.old_name = dataset, old_name
        if old_name or Field.objects.of(dataset).exists():
            del self.fields["alone"]
        elif voted := {name: count for name, count in votes_by_field(dataset).items() if name in DEFAULT_FIELDS}:
            votes = f"{counted(sum(voted.values()), 'vote')} on {listed(list(voted))}"
            self.fields["alone"].help_text += f" If you drop them, the {votes} will be kept, but will no longer count."

    def clean_seeds(self) -> str:
        if refused := refused_seeds(self.cleaned_data["seeds"]):
            raise forms.ValidationError(refusal(refused))
        return " ".join(split_seeds(self.cleaned_data["seeds"]))

    def save(self) -> None:
        """Raises `ValidationError` if the name is taken, which is sure only under the dataset's lock."""
        name, seeds = self.cleaned_data["name"], self.cleaned_data["seeds"]
        with _own_fields(self.dataset, keep_defaults=not self.cleaned_data.get("alone")) as names:
            if name != self.old_name and name.casefold() in {other.casefold() for other in names - {self.old_name}}:
                raise forms.ValidationError({"name": "There is a field of this name already."})
            Field.objects.of(self.dataset).filter(name=self.old_name).delete()
            Field.objects.create(dataset=self.dataset, name=name, seeds=seeds)


def remove(dataset: Dataset, name: str) -> None:
    with _own_fields(dataset) as names:
        if names == {name}:
            raise forms.ValidationError("A dataset needs a field. Add another before you remove this one.")
        Field.objects.of(dataset).filter(name=name).delete()


@contextmanager
def _own_fields(dataset: Dataset, keep_defaults: bool = True) -> Iterator[set[str]]:
    """A change to the fields, with their names. The default six get rows first, or the first row would oust them."""
    with changing(dataset):
        own = Field.objects.of(dataset)
        if keep_defaults and not own.exists():
            Field.objects.bulk_create(Field(dataset=dataset, name=name) for name in DEFAULT_FIELDS)
        yield set(own.values_list("name", flat=True))

"""The manager's statement of what each type of event means. It brings pandas, which loading the URLs should not."""

from collections import Counter
from typing import Any, get_args

from django import forms
from django.http import QueryDict

from recommendations.events.types import Stated, stated_types
from scoring.methods.items.params import HEAVIEST_EVENT, EventTypeParams
from socialrec.datasets.event_types import UNKNOWN, USUAL_TYPES, Meaning
from socialrec.datasets.models import Dataset
from socialrec.datasets.tables import ID_LENGTH

# A site that sends ids as types by mistake has thousands.
MOST_UNKNOWN = 50
NOT_SET = ["", None]
MEANINGS = [(meaning, meaning.capitalize()) for meaning in get_args(Meaning)]


class TypeForm(forms.Form):
    """It carries the values that it showed, so that saving it undoes nobody else's change to another type."""

    name = forms.CharField(max_length=ID_LENGTH, error_messages={"required": "Name the type."})
    meaning = forms.ChoiceField(choices=[("", "Not set"), *MEANINGS], required=False)
    weight = forms.FloatField(min_value=0, max_value=HEAVIEST_EVENT, required=False)
    shown = forms.JSONField(required=False, widget=forms.HiddenInput)

    def __init__(self, *args: Any, counts: Counter[str], **options: Any) -> None:
        super().__init__(*args, **options)
        self.type = (self["name"].value() or "").strip().lower()
        self.events, self.usual = counts[self.type], USUAL_TYPES.get(self.type)
        self.is_new = self.empty_permitted
        if self.is_new:
            self.fields["name"].widget.attrs["placeholder"] = "Another type"
            return
        self.fields["name"].widget = forms.HiddenInput()
        if self.usual:
            self.fields["meaning"].widget.choices = MEANINGS

    @property
    def is_unknown(self) -> bool:
        return not self.is_new and not self["meaning"].value()

    @property
    def is_unusual(self) -> bool:
        return not self.is_bound and self.usual is not None and self.initial["shown"] != list(self.usual[:2])

    @property
    def is_edited(self) -> bool:
        return bool(self.cleaned_data) and self._chosen != self.cleaned_data["shown"]

    @property
    def _chosen(self) -> list[Any]:
        return [self.cleaned_data.get("meaning"), self.cleaned_data.get("weight")]

    def clean(self) -> None:
        meaning, weight = self._chosen
        was_unknown = self.cleaned_data.get("shown") == NOT_SET
        if meaning == "" and (self.is_new or (was_unknown and weight is not None)):
            self.add_error("meaning", "Choose a meaning.")

    def stated(self) -> Stated | None:
        """None if the type is to be read as it is with no statement."""
        meaning, weight = self._chosen
        if not meaning:
            return None
        default = self.usual or UNKNOWN
        if weight is None:
            weight = default.weight if meaning == default.meaning else EventTypeParams(meaning=meaning).weight
        is_usual = self.usual and (meaning, weight) == (default.meaning, default.weight)
        return None if is_usual else {"meaning": meaning, "weight": weight}


TypeForms = forms.formset_factory(TypeForm)


def type_forms(dataset: Dataset, counts: Counter[str], posted: QueryDict | None) -> "forms.BaseFormSet[TypeForm]":
    """The unknown types, the others from the commonest, and a line for a new one."""
    if posted is not None:
        return TypeForms(posted, form_kwargs={"counts": counts})
    known = {name: [one.meaning, one.weight] for name, one in USUAL_TYPES.items()}
    known |= {name: [one["meaning"], EventTypeParams(**one).weight] for name, one in stated_types(dataset).items()}
    unknown = [name for name, _ in counts.most_common() if name not in known][:MOST_UNKNOWN]
    names = [*unknown, *sorted(known, key=lambda name: -counts[name])]
    return TypeForms(initial=[_row(name, known.get(name, NOT_SET)) for name in names], form_kwargs={"counts": counts})


def _row(name: str, shown: list[Any]) -> dict[str, Any]:
    meaning, weight = shown
    return {"name": name, "meaning": meaning, "weight": weight and str(weight).removesuffix(".0"), "shown": shown}

"""The settings page's forms, which together give `MatchParams`."""

from typing import TYPE_CHECKING, Any

from django import forms
from django.http import QueryDict

if TYPE_CHECKING:
    from recommendations.matches.choices import Choices

RULES = [("", "No condition"), ("agree", "Must agree"), ("differ", "Must differ")]
TESTS = [("one_of", "is one of"), ("within", "is within"), ("at_least", "is at least"), ("at_most", "is at most")]


class GeneralForm(forms.Form):
    respect_splits = forms.BooleanField(required=False, label="Keep apart groups that never contact each other")
    favour_circles = forms.BooleanField(
        required=False,
        label="Favour people who move in the same circles",
        help_text="Only where contacts keep to circles that the profiles do not explain.",
    )
    spread = forms.FloatField(
        min_value=0,
        max_value=1,
        widget=forms.NumberInput({"step": "any", "class": "w-auto"}),
        help_text="From 0, where anyone may head every list, to 1, where exposure is as even as it can be.",
    )


class AttributeForm(forms.Form):
    used = forms.BooleanField(required=False)
    rule = forms.ChoiceField(choices=RULES, required=False)


class ColumnsForm(forms.Form):
    """A row that names two attributes. One that is left empty, or emptied, stands for nothing."""

    columns: tuple[str, str]

    def __init__(self, *args: Any, names: list[str], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for column in self.columns:
            self.fields[column].choices = [("", "—"), *zip(names, names, strict=True)]  # type: ignore[attr-defined]

    def clean(self) -> None:
        if sum(bool(self.cleaned_data.get(column)) for column in self.columns) == 1:
            raise forms.ValidationError("Choose both columns, or neither.")


class WishForm(ColumnsForm):
    columns = ("attribute", "column")

    attribute = forms.ChoiceField(required=False, label="The other person’s")
    test = forms.ChoiceField(choices=TESTS, initial="one_of", label="Test")
    column = forms.ChoiceField(required=False, label="What this person wrote in")


class PairForm(ColumnsForm):
    columns = ("wants", "offers")

    wants = forms.ChoiceField(required=False, label="What one person wants")
    offers = forms.ChoiceField(required=False, label="What the other offers")


class SettingsForms:
    def __init__(self, choices: "Choices", data: QueryDict | None) -> None:
        self._params = choices.params
        stored = self._params.model_dump(mode="json")
        self.general = GeneralForm(data, initial=stored)
        rules = {name: rule for rule in ("agree", "differ") for name in stored[rule]}
        self.attributes = [
            row
            | {"form": AttributeForm(data, prefix=_prefix(row["name"]), initial=row | {"rule": rules.get(row["name"])})}
            for row in choices.attributes
        ]
        self.wishes, self.pairs = (
            forms.formset_factory(form, extra=2, max_num=100, absolute_max=100)(
                data, prefix=name, initial=stored[name], form_kwargs={"names": list(choices.defaults)}
            )
            for name, form in (("wishes", WishForm), ("pairs", PairForm))
        )

    def is_valid(self) -> bool:
        parts = [self.general, self.wishes, self.pairs, *(row["form"] for row in self.attributes)]
        return all(part.is_valid() for part in parts)

    def changes(self) -> dict[str, Any]:
        # An attribute that appeared after the page was drawn has no select in it, and keeps its default.
        shown = {row["name"]: row["form"] for row in self.attributes if row["form"]["rule"].data is not None}
        switched = {name: form.cleaned_data["used"] for name, form in shown.items() if "used" in form.changed_data}
        changes = self.general.cleaned_data | {"attributes": self._params.attributes | switched}
        for rule in ("agree", "differ"):
            kept = [name for name in getattr(self._params, rule) if name not in shown]
            changes[rule] = kept + [name for name, form in shown.items() if form.cleaned_data["rule"] == rule]
        for name, rows in (("wishes", self.wishes), ("pairs", self.pairs)):
            changes[name] = [row.cleaned_data for row in rows if row.cleaned_data.get(row.columns[0])]
        return changes


def _prefix(attribute: str) -> str:
    """An attribute's name may hold anything, and its place in the list may change before the form comes back."""
    return f"a{attribute.encode().hex()}"

"""The manager's statement of the rating scale."""

from typing import Any

from django import forms


class ScaleForm(forms.Form):
    rating_kind = forms.TypedChoiceField(
        label="The numbers are",
        choices=[
            ("", "Whatever the data suggests"),
            ("ratings", "Ratings: a low one is a dislike"),
            ("counts", "Counts, such as plays or quantities"),
        ],
        required=False,
        empty_value=None,
    )
    lowest_rating = forms.FloatField(required=False)
    highest_rating = forms.FloatField(
        required=False, help_text="Give both ends or neither. A value outside them is not used as a rating."
    )
    no_rating = forms.FloatField(
        label="Value that means “no rating”",
        required=False,
        help_text="Often 0 or -1. Such a row is read as a play or a purchase.",
    )

    def clean(self) -> dict[str, Any]:
        # Here, because the mathematics brings pandas, which loading the URLs should not.
        from pydantic import ValidationError

        from scoring.methods.items.params import RatingParams

        try:
            RatingParams.model_validate(self.cleaned_data)
        except ValidationError as error:
            for fault in error.errors():
                self.add_error(next(map(str, fault["loc"]), None), f"{fault['msg'].removeprefix('Value error, ')}.")
        return self.cleaned_data

from typing import Any

from django import forms
from django.contrib.auth.models import User

from socialrec.accounts.models import Role
from socialrec.accounts.roles import datasets_of
from socialrec.datasets.models import Dataset


class MemberForm(forms.Form):
    username = forms.CharField(
        max_length=150, widget=forms.TextInput({"autocapitalize": "none", "autocomplete": "off"})
    )
    role = forms.TypedChoiceField(choices=Role.choices, coerce=Role, initial=Role.READER)
    create = forms.BooleanField(
        label="Create this account", required=False, help_text="You are shown its password once."
    )


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="What it is for, such as “Website”.")
    dataset = forms.ModelChoiceField(Dataset.objects.none(), empty_label=None, to_field_name="name")
    can_write = forms.BooleanField(label="Allow changes", required=False, help_text="As far as your role does.")

    def __init__(self, account: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["dataset"].queryset = datasets_of(account)  # type: ignore[attr-defined]

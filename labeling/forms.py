from typing import Any

from django import forms
from django.contrib.auth import password_validation
from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _

from labeling import links
from labeling.campaigns import name_is_taken
from labeling.models import Campaign
from socialrec.datasets.models import Dataset, Person


class CampaignForm(forms.ModelForm):
    class Meta:
        model = Campaign
        fields = ["name", "selection", "size", "seed", "votes_per_document", "guidelines"]
        labels = {"selection": "Documents", "size": "Number of documents"}
        help_texts = {"size": "", "guidelines": "Shown beside every document. Say what each field covers."}
        widgets = {"selection": forms.RadioSelect, "guidelines": forms.Textarea({"rows": 4})}


class GuidelinesForm(forms.ModelForm):
    class Meta:
        model = Campaign
        fields = ["name", "guidelines", "open"]
        widgets = CampaignForm.Meta.widgets


class NewVoterForm(forms.ModelForm):
    """The least that lets a voter come back on another day or device."""

    password = forms.CharField(
        label=_("Choose a password"),
        strip=False,
        min_length=8,  # the password validator says so too, but Django has no Chinese for its message
        max_length=200,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=_("At least 8 characters. You need it only to come back later."),
    )

    class Meta:
        model = User
        fields = ["username"]
        labels = {"username": _("Choose a name")}
        widgets = {"username": forms.TextInput({"autofocus": True, "autocapitalize": "none"})}
        help_texts = {"username": _("Your votes are signed with it. No spaces.")}

    def __init__(self, dataset: Dataset, *args: Any) -> None:
        super().__init__(*args)
        self.dataset = dataset

    def clean_username(self) -> str:
        name = User.normalize_username(self.cleaned_data["username"])
        if User.objects.filter(username__iexact=name).exists() or name_is_taken(self.dataset, name):
            raise forms.ValidationError(_("That name is taken. Choose another, or sign in if it is yours."))
        return name

    def clean_password(self) -> str:
        account = User(username=self.cleaned_data.get("username", ""))
        password_validation.validate_password(self.cleaned_data["password"], account)
        account.set_password(self.cleaned_data["password"])
        self.instance.password = account.password
        return self.cleaned_data["password"]


class ScoreLinksForm(forms.Form):
    people = forms.CharField(widget=forms.Textarea({"rows": 3}), help_text="An id or a name on each line.")
    days = forms.IntegerField(
        label="Days until the links expire", min_value=1, max_value=links.MOST_DAYS, initial=links.USUAL_DAYS
    )

    def __init__(self, dataset: Dataset, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.dataset = dataset

    def clean_people(self) -> list[Person]:
        lines = map(str.strip, self.cleaned_data["people"].splitlines())
        return links.find_people(self.dataset, [line for line in lines if line])

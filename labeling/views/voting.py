"""The voter's pages."""

from django.contrib import auth
from django.core.exceptions import BadRequest, PermissionDenied
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import pgettext_lazy
from django.views.decorators.cache import never_cache

from labeling import campaigns, turns
from labeling.forms import NewVoterForm
from labeling.history import as_they_stand, past_ballots
from labeling.models import Ballot, Campaign, Region
from labeling.steps import StepSerializer
from socialrec.accounts.access import DatasetRequest, Role, dataset_page
from socialrec.api.errors import Conflict
from socialrec.datasets.models import Dataset
from socialrec.paging import page_of

KEYS = "1234567890qwertyiop"  # S and U are for skip and undo
REGION_PREFIX = "region:"
FIELD_TITLES = {
    "diet": pgettext_lazy("field", "diet"),
    "entertainment": pgettext_lazy("field", "entertainment"),
    "shopping": pgettext_lazy("field", "shopping"),
    "sports": pgettext_lazy("field", "sports"),
    "traveling": pgettext_lazy("field", "traveling"),
    "work": pgettext_lazy("field", "work"),
}


@never_cache
def join(request: HttpRequest, invite: str) -> HttpResponse:
    campaign = Campaign.objects.filter(invite=invite, open=True).select_related("dataset").first()
    if campaign is None:
        return render(request, "labeling/dead_link.html", status=404)
    form = NewVoterForm(campaign.dataset, request.POST or None)
    refusal = ""
    if request.method == "POST" and (request.user.is_authenticated or form.is_valid()):
        try:
            with transaction.atomic():
                account = request.user if request.user.is_authenticated else form.save()
                campaigns.join(campaign, account)
        except PermissionDenied as error:
            refusal = str(error)
        except IntegrityError:
            refusal = _("That name is taken. Choose another, or sign in if it is yours.")
        else:
            if not request.user.is_authenticated:
                auth.login(request, account, "django.contrib.auth.backends.ModelBackend")
            return redirect("vote", campaign.dataset.name, campaign.pk)
    return render(request, "labeling/join.html", {"campaign": campaign, "form": form, "refusal": refusal})


@never_cache
@dataset_page(Role.LABELER)
def vote(request: DatasetRequest, dataset: Dataset, campaign: int, revisit: int | None = None) -> HttpResponse:
    """A POST stores the step and answers with the next document, so the page moves on only once it is stored."""
    voter = campaigns.voter_in(dataset, campaign, request.user, request.role)
    refusal = ""
    if request.method == "POST":
        step = _step_in(request)
        try:
            revisit = step.apply(voter)
        except Conflict as error:
            refusal = str(error)
            being_changed = voter.ballots.filter(entry=step.validated_data["entry"], state=Ballot.State.CAST)
            revisit = being_changed.values_list("entry", flat=True).first()
    turn = turns.turn_of(voter, revisit)
    regions = turn.question.regions if turn.question else {}
    context = {
        "dataset": dataset,
        "campaign": voter.campaign,
        "turn": turn,
        "refusal": refusal,
        "regions": Region.choices,
        "choices": [
            {"name": REGION_PREFIX + field, "title": FIELD_TITLES.get(field, field), "region": region, "key": key}
            for (field, region), key in zip(regions.items(), [*KEYS, *[""] * len(regions)], strict=False)
        ],
    }
    return render(request, f"labeling/{'turn' if request.headers.get('HX-Request') else 'vote'}.html", context)


@dataset_page(Role.LABELER)
def history(request: DatasetRequest, dataset: Dataset, campaign: int) -> HttpResponse:
    voter = campaigns.voter_in(dataset, campaign, request.user, request.role)
    page = page_of(past_ballots(voter), request)
    rows = [
        {
            "ballot": ballot,
            "marked": [
                (FIELD_TITLES.get(field, field), Region(region))
                for field, region in sorted(ballot.regions.items())
                if region != Region.NEGATIVE
            ],
        }
        for ballot in as_they_stand(voter, page.rows)
        if ballot.text is not None
    ]
    context = {"dataset": dataset, "campaign": voter.campaign, "page": page, "rows": rows}
    return render(request, "labeling/history.html", context)


def _step_in(request: HttpRequest) -> StepSerializer:
    sent = request.POST.dict()
    regions = {name.removeprefix(REGION_PREFIX): sent[name] for name in sent if name.startswith(REGION_PREFIX)}
    step = StepSerializer(data=sent | {"regions": regions})
    if not step.is_valid():
        raise BadRequest("That is not a vote.")
    return step

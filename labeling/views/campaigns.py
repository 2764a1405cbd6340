"""The pages on which managers run campaigns."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from labeling import campaigns, skips
from labeling.dashboard import dashboard_of
from labeling.forms import CampaignForm, GuidelinesForm
from labeling.links import invite_address
from labeling.models import Campaign
from socialrec.accounts.access import DatasetRequest, Role, dataset_page
from socialrec.datasets.models import Dataset
from socialrec.paging import page_of


@dataset_page(Role.LABELER)
def campaign_list(request: DatasetRequest, dataset: Dataset) -> HttpResponse:
    page = page_of(campaigns.visible_campaigns(dataset, request.user, request.role), request)
    template = "campaigns" if request.role == Role.MANAGER else "own_campaigns"
    return render(request, f"labeling/{template}.html", {"dataset": dataset, "page": page})


@dataset_page()
def new_campaign(request: DatasetRequest, dataset: Dataset) -> HttpResponse:
    """As the form is filled in, htmx asks with GET how many ballots it makes."""
    draft = Campaign(dataset=dataset)
    form = CampaignForm(request.POST or request.GET or None, instance=draft)
    if form.is_valid() and request.method == "POST":
        try:
            campaigns.start(draft, request.user)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            return redirect("campaign-invite", dataset.name, draft.pk)
    draft.size = campaigns.documents_chosen(draft)
    template = "ballot_count" if request.headers.get("HX-Request") else "new_campaign"
    return render(request, f"labeling/{template}.html", {"dataset": dataset, "form": form, "draft": draft})


@dataset_page()
def campaign_dashboard(request: DatasetRequest, dataset: Dataset, campaign: int) -> HttpResponse:
    found = _find(request, dataset, campaign)
    return _page(request, "campaign", found, dashboard=dashboard_of(dataset, found))


@dataset_page()
def invite(request: DatasetRequest, dataset: Dataset, campaign: int) -> HttpResponse:
    found = _find(request, dataset, campaign)
    if request.method == "POST":
        campaigns.renew_invite(found)
        messages.success(request, "The old link no longer works. Those who have joined can go on voting.")
        return redirect(request.path)
    voters, present = found.voters.order_by("name"), set(skips.present_voters(found))
    return _page(request, "invite", found, address=invite_address(request, found), voters=voters, present=present)


@dataset_page()
def edit_campaign(request: DatasetRequest, dataset: Dataset, campaign: int) -> HttpResponse:
    found = _find(request, dataset, campaign)
    form = GuidelinesForm(request.POST or None, instance=found)
    if form.is_valid():
        found.save(update_fields=form.changed_data)
        return redirect("campaign", dataset.name, found.pk)
    return _page(request, "edit_campaign", found, form=form)


@dataset_page()
@require_POST
def delete_campaign(request: DatasetRequest, dataset: Dataset, campaign: int) -> HttpResponse:
    _find(request, dataset, campaign).delete()
    messages.success(request, "The campaign is deleted. Its votes are kept.")
    return redirect("campaigns", dataset.name)


def _find(request: DatasetRequest, dataset: Dataset, campaign: int) -> Campaign:
    return get_object_or_404(campaigns.visible_campaigns(dataset, request.user, request.role), pk=campaign)


def _page(request: DatasetRequest, template: str, campaign: Campaign, **context: object) -> HttpResponse:
    job = None if campaign.queued else campaigns.queueing_job(campaign)
    context |= {"dataset": campaign.dataset, "campaign": campaign, "job": job}
    context["voters_lacking"] = skips.voters_lacking(campaign) if campaign.open else 0
    return render(request, f"labeling/{template}.html", context)

"""Starting a campaign, and who takes part in it."""

import random
from collections.abc import Sequence

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Count, OuterRef, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce
from django.http import Http404
from django.utils.translation import gettext as _

from labeling.models import MOST_DOCUMENTS, Ballot, Campaign, Entry, FieldVote, Voter, new_token
from labeling.skips import skipped_documents
from socialrec.accounts.models import Role
from socialrec.accounts.roles import grant, role_of
from socialrec.datasets.documents import document_ids
from socialrec.datasets.models import Dataset
from socialrec.jobs.models import Job
from socialrec.jobs.queue import submit

# Only `scoring` knows how certain the model is. Its task calls `fill_queue`.
PRIORITY_TASK = "scoring.prioritise"
MOST_VOTERS = 1000


def documents_chosen(campaign: Campaign) -> int:
    available = campaign.dataset.counts.get("documents", 0)
    return available if campaign.selection == Campaign.Selection.ALL else min(campaign.size, available)


def start(campaign: Campaign, manager: User | None) -> None:
    """Save a new campaign and choose its documents. Raises `ValidationError` if there are none or too many."""
    campaign.size = documents_chosen(campaign)
    if campaign.size == 0:
        raise ValidationError("There is nothing to vote on. Import posts, or interactions with text.")
    if campaign.size > MOST_DOCUMENTS:
        raise ValidationError(f"A campaign holds at most {MOST_DOCUMENTS:,} documents. Choose a sample.")
    if campaign.selection == Campaign.Selection.UNCERTAIN:
        campaign.save()
        submit(PRIORITY_TASK, campaign.dataset, f"Choose documents for {campaign}", {"campaign": campaign.pk}, manager)
        return
    ids = document_ids(campaign.dataset)
    chosen = random.Random(campaign.seed).sample(ids, min(campaign.size, len(ids)))
    with transaction.atomic():
        campaign.save()
        fill_queue(campaign, chosen)


def fill_queue(campaign: Campaign, documents: Sequence[str]) -> None:
    """Queue the first `campaign.size` of the documents, to be served in this order. Call it in a transaction."""
    import pandas as pd

    from socialrec.datasets.bulk import insert_frame

    entries = pd.DataFrame({"document": documents[: campaign.size]}).rename_axis("position").reset_index()
    insert_frame(Entry, entries.assign(campaign=campaign.pk, seats=campaign.votes_per_document))
    campaign.size, campaign.queued = len(entries), True
    campaign.save(update_fields=["size", "queued"])


def queueing_job(campaign: Campaign) -> Job | None:
    return Job.objects.of(campaign.dataset).filter(task=PRIORITY_TASK, params__campaign=campaign.pk).first()


def drop_entries(campaign: Campaign, entries: QuerySet[Entry]) -> None:
    """Take documents that no longer exist out of the queue, and out of its totals."""
    if entries.delete()[0]:
        cast = Ballot.objects.filter(voter=OuterRef("pk"), state=Ballot.State.CAST).values("voter")
        campaign.voters.update(voted=Coalesce(Subquery(cast.annotate(n=Count("pk")).values("n")), 0))
        campaign.size = campaign.entries.count()
        campaign.save(update_fields=["size"])


def renew_invite(campaign: Campaign) -> None:
    campaign.invite = new_token()
    campaign.save(update_fields=["invite"])


def visible_campaigns(dataset: Dataset, account: User, role: Role) -> QuerySet[Campaign]:
    """All for a manager, and for a labeler those that they have joined; each with its progress."""
    campaigns = Campaign.objects.filter(dataset=dataset).select_related("dataset")
    if role != Role.MANAGER:
        campaigns = campaigns.filter(pk__in=Voter.objects.filter(account=account).values("campaign"))
    progress = {"cast": Sum("voters__voted", default=0), "skipped_documents": skipped_documents()}
    return campaigns.annotate(**progress).order_by("-pk")


def voter_in(dataset: Dataset, campaign: int, account: User, role: Role) -> Voter:
    """A labeler must have been invited. A manager need not be."""
    named = Campaign.objects.filter(dataset=dataset, pk=campaign)
    if voter := Voter.objects.filter(campaign__in=named, account=account).select_related("campaign__dataset").first():
        return voter
    if found := visible_campaigns(dataset, account, role).filter(pk=campaign).first():
        return join(found, account)
    raise Http404("There is no such campaign, or you were not invited to it.")


@transaction.atomic
def join(campaign: Campaign, account: User) -> Voter:
    Campaign.objects.select_for_update(no_key=True).get(pk=campaign.pk)
    role = role_of(account, campaign.dataset)
    if role == Role.READER:
        raise PermissionDenied(_("Your account can read the model’s answers, so its votes would not be blind."))
    # The role covers the whole dataset, so granting it here would open their earlier campaigns too.
    if role is None and Voter.objects.filter(campaign__dataset=campaign.dataset, account=account).exists():
        raise PermissionDenied(_("A manager has removed you from this dataset. Ask them to add you again."))
    if voter := campaign.voters.filter(account=account).first():
        return voter
    if role != Role.MANAGER and campaign.voters.count() >= MOST_VOTERS:
        raise PermissionDenied(_("This campaign has all the voters that it can take."))
    if role is None:
        grant(account, campaign.dataset, Role.LABELER)
    return campaign.voters.create(account=account, name=_signature(campaign.dataset, account))


def name_is_taken(dataset: Dataset, name: str) -> bool:
    """A newcomer under an earlier voter's name would vote over that voter's votes."""
    return FieldVote.objects.filter(dataset=dataset, voter=name).exists()


def _signature(dataset: Dataset, account: User) -> str:
    """One name for each account in a dataset, even after accounts have been renamed or deleted."""
    voters = Voter.objects.filter(campaign__dataset=dataset)
    if earlier := voters.filter(account=account).first():
        return earlier.name
    return f"{account.username} #{account.pk}" if voters.filter(name=account.username).exists() else account.username

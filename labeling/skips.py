"""Skipped documents that still lack votes. With just enough voters, one of them keeps a campaign from finishing."""

from django.db.models import Count, F, Max, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from labeling.models import Ballot, Campaign, Voter
from socialrec.accounts.models import Membership, Role


def open_skips() -> QuerySet[Ballot]:
    return Ballot.objects.filter(state=Ballot.State.SKIPPED, entry__seats__gt=0)


def skipped_documents() -> Coalesce:
    """In a query of campaigns, how many documents those are."""
    skips = open_skips().filter(voter__campaign=OuterRef("pk")).values("voter__campaign")
    return Coalesce(Subquery(skips.annotate(documents=Count("entry", distinct=True)).values("documents")), 0)


def present_voters(campaign: Campaign) -> QuerySet[Voter]:
    """Those whose account may still vote."""
    members = Membership.objects.filter(dataset=campaign.dataset_id).exclude(role=Role.READER).values("account")
    return campaign.voters.filter(Q(account__in=members) | Q(account__is_superuser=True), account__is_active=True)


def voters_lacking(campaign: Campaign) -> int:
    """How many must join before every skipped document can get its votes from people who have not yet seen it."""
    present = present_voters(campaign)
    skipped = campaign.entries.filter(pk__in=open_skips().filter(voter__campaign=campaign).values("entry"))
    seen = skipped.annotate(seen_by=Count("ballots", filter=Q(ballots__voter__in=present)))
    needed = seen.aggregate(most=Max(F("seats") + F("seen_by"), default=0))["most"]
    return max(needed - present.count(), 0)

"""Hands each document to exactly the set number of different voters.

An entry has that many seats, and a ballot fills one from the moment that it is shown. Every step runs under the
campaign's row lock, so no two voters can take the last seat.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef
from django.utils import timezone
from django.utils.translation import gettext as _

from labeling import votes
from labeling.campaigns import drop_entries
from labeling.digests import present_digest
from labeling.models import Ballot, Campaign, Entry, Voter
from socialrec.api.errors import Conflict
from socialrec.datasets.documents import Document, field_names, find_document

HOLD = timedelta(minutes=10)  # after this, a document that was shown and not answered counts as abandoned
HELD, CAST, SKIPPED = Ballot.State.HELD, Ballot.State.CAST, Ballot.State.SKIPPED


def take(voter: Voter) -> tuple[Ballot, Document] | None:
    """The ballot that the voter holds, else a new one; None if no document is left for them."""
    campaign = voter.campaign
    with _turn_of(voter):
        _release_abandoned(voter)
        while ballot := _held(voter) or _next_free(voter):
            if document := find_document(campaign.dataset, ballot.entry.document):
                _enter(ballot, HELD)
                return ballot, document
            drop_entries(campaign, campaign.entries.alias(text=present_digest(campaign.dataset)).filter(text=""))
    return None


def cast(voter: Voter, entry: int, regions: Mapping[str, str], text_digest: str) -> None:
    """Store a vote on each field. Sent again, it takes the place of the first and still counts once."""
    dataset = voter.campaign.dataset
    with _turn_of(voter):
        ballot = _seated(voter, entry)
        document = ballot.entry.document
        votes.require_unchanged(dataset, document, text_digest, set(regions) == set(field_names(dataset)))
        replaced = votes.store(dataset, document, voter.name, votes.answers(regions, text_digest))
        ballot.regions = dict(regions)
        if ballot.state != CAST:
            ballot.replaced = replaced
            ballot.seconds = (timezone.now() - ballot.changed).total_seconds() if ballot.pk else None
            _count(voter, 1)
        _enter(ballot, CAST)


def skip(voter: Voter, entry: int) -> None:
    """Leave a held document to the others."""
    with _turn_of(voter):
        if ballot := voter.ballots.filter(entry=entry, state=HELD).select_related("entry").first():
            _enter(ballot, SKIPPED)
            _free_seat(ballot.entry)


def undo(voter: Voter, entry: int) -> None:
    """Take back a vote or a skip, and hold the document again."""
    dataset = voter.campaign.dataset
    with _turn_of(voter):
        if not voter.ballots.filter(entry=entry).exists():
            return
        ballot = _seated(voter, entry)
        if ballot.state == CAST:
            votes.withdraw(dataset, ballot.entry.document, voter.name, ballot.regions)
            votes.store(dataset, ballot.entry.document, voter.name, ballot.replaced)
            _count(voter, -1)
        _enter(ballot, HELD)


def others_hold_the_rest(voter: Voter) -> bool:
    """Whether a document that the voter has not seen may yet come back to the queue."""
    held = Ballot.objects.filter(voter__in=voter.campaign.voters.all(), state=HELD)
    return held.filter(~Exists(voter.ballots.filter(entry=OuterRef("entry")))).exists()


@contextmanager
def _turn_of(voter: Voter) -> Iterator[None]:
    with transaction.atomic():
        still_open = Campaign.objects.filter(pk=voter.campaign_id, open=True)
        if not still_open.select_for_update(no_key=True).values("pk"):
            voter.campaign.open = False
            raise Conflict(_("This campaign has been closed, so nothing was saved."))
        voter.refresh_from_db(fields=["cursor", "voted"])
        yield


def _held(voter: Voter) -> Ballot | None:
    return voter.ballots.filter(state=HELD).select_related("entry").order_by("-changed").first()


def _next_free(voter: Voter) -> Ballot | None:
    # The cursor spares a voter who is far ahead of the others a walk over all that they have done.
    free = voter.campaign.entries.filter(seats__gt=0, position__gte=voter.cursor)
    entry = free.filter(~Exists(voter.ballots.filter(entry=OuterRef("pk")))).order_by("position").first()
    if entry is None:
        return None
    voter.cursor = entry.position + 1
    voter.save(update_fields=["cursor"])
    _fill_seat(entry)
    return Ballot(entry=entry, voter=voter)


def _seated(voter: Voter, entry: int) -> Ballot:
    """The voter's ballot on an entry. One that was skipped or abandoned gets a seat again, if any is free."""
    ballot = voter.ballots.filter(entry=entry).select_related("entry").first()
    if ballot and ballot.state != SKIPPED:
        return ballot
    free = voter.campaign.entries.filter(pk=entry, seats__gt=0).first()
    if free is None:
        raise Conflict(_("That document has gone to other voters in the meantime, so nothing was saved."))
    _fill_seat(free)
    ballot = ballot or Ballot(entry=free, voter=voter)
    ballot.changed = timezone.now()
    return ballot


def _release_abandoned(voter: Voter) -> None:
    others = voter.campaign.voters.exclude(pk=voter.pk)
    for ballot in Ballot.objects.filter(voter__in=others, state=HELD, changed__lt=timezone.now() - HOLD):
        ballot.delete()
        _free_seat(ballot.entry)
        voter.refresh_from_db(fields=["cursor"])


def _fill_seat(entry: Entry) -> None:
    Entry.objects.filter(pk=entry.pk).update(seats=F("seats") - 1)


def _free_seat(entry: Entry) -> None:
    Entry.objects.filter(pk=entry.pk).update(seats=F("seats") + 1)
    passed_by = Voter.objects.filter(campaign=entry.campaign_id, cursor__gt=entry.position)
    passed_by.exclude(pk__in=entry.ballots.values("voter")).update(cursor=entry.position)


def _enter(ballot: Ballot, state: Ballot.State) -> None:
    ballot.state, ballot.changed = state, timezone.now()
    ballot.save()


def _count(voter: Voter, change: int) -> None:
    voter.voted += change
    voter.save(update_fields=["voted"])

"""Hands each document to exactly the set number of different voters.

An entry has that many seats, and a ballot fills one from the moment that it is shown. Every step runs under the
campaign's row lock, so no two voters can take the last seat.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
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
            entries = campaign.entries.alias(text=present_digest(campaign.dataset))
            drop_entries(campaign, entries.filter(Q(text="") | Q(pk=ballot.entry_id)))
    return None


def cast(voter: Voter, entry: int, regions: Mapping[str, str], text_digest: str, changes: int | None = None) -> None:
    """Store a vote on each field. Sent again, it takes the place of the first and still counts once.

    `changes` is how often the ballot had been changed when it was opened again. It tells an answer that the voter
    confirmed, which is a step to undo, from one that was merely sent twice.
    """
    dataset = voter.campaign.dataset
    with _turn_of(voter):
        ballot = _seated(voter, entry)
        document = ballot.entry.document
        votes.require_unchanged(dataset, document, text_digest, set(regions) == set(field_names(dataset)))
        if ballot.state == CAST:
            if (ballot.regions, ballot.text_digest) != (regions, text_digest) or changes == len(ballot.earlier):
                _remember(ballot)
            _take_back(voter, ballot)
        else:
            _count(voter, 1)
        if ballot.pk and ballot.state == HELD:  # of any other, nobody knows when it was shown
            ballot.seconds = (timezone.now() - ballot.changed).total_seconds()
        ballot.replaced = votes.store(dataset, document, voter.name, votes.answers(regions, text_digest))
        ballot.regions, ballot.text_digest = dict(regions), text_digest
        _enter(ballot, CAST)


def skip(voter: Voter, entry: int) -> None:
    """Leave a held document to the others."""
    with _turn_of(voter):
        if ballot := voter.ballots.filter(entry=entry, state=HELD).select_related("entry").first():
            _enter(ballot, SKIPPED)
            _free_seat(ballot.entry)
        elif released := voter.campaign.entries.filter(pk=entry).first():  # or it would be served to them again
            voter.ballots.get_or_create(entry=released, defaults={"state": SKIPPED})


def withdraw(voter: Voter, entry: int) -> None:
    """Turn a cast ballot into a skip. `skip` does not, so that one from an outdated page cannot cost a vote."""
    with _turn_of(voter):
        if ballot := voter.ballots.filter(entry=entry, state=CAST).select_related("entry").first():
            _remember(ballot)
            _take_back(voter, ballot)
            _count(voter, -1)
            _enter(ballot, SKIPPED)
            _free_seat(ballot.entry)


def undo(voter: Voter, entry: int, changes: int | None = None) -> None:
    """Take back the last step on a ballot. A change gives way to the answer before it; else the document is held again.

    With `changes`, how often the ballot has been changed, an undo that is sent twice goes back only one step.
    """
    with _turn_of(voter):
        earlier = voter.ballots.filter(entry=entry).values_list("earlier", flat=True).first()
        if earlier is None or changes not in (None, len(earlier)):
            return
        ballot = _seated(voter, entry)
        if ballot.state == CAST:
            _take_back(voter, ballot)
            _count(voter, -1)
        if earlier:
            _restore(voter, ballot)
            _count(voter, 1)
        else:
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
        yield


def _held(voter: Voter) -> Ballot | None:
    return voter.ballots.filter(state=HELD).select_related("entry").order_by("-changed").first()


def _next_free(voter: Voter) -> Ballot | None:
    # The cursor spares a voter who is far ahead of the others a walk over all that they have done.
    stored = Voter.objects.filter(pk=voter.pk)
    free = voter.campaign.entries.filter(seats__gt=0, position__gte=Subquery(stored.values("cursor")))
    entry = free.filter(~Exists(voter.ballots.filter(entry=OuterRef("pk")))).order_by("position").first()
    if entry is None:
        return None
    stored.update(cursor=entry.position + 1)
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
    return ballot or Ballot(entry=free, voter=voter)


def _take_back(voter: Voter, ballot: Ballot) -> None:
    """Leave the person's votes as if this ballot had not been cast.

    Where their later ballot in another campaign has replaced it, that one stands, and inherits what this one replaced.
    """
    dataset, document, fields = voter.campaign.dataset, ballot.entry.document, set(ballot.regions)
    for later in _cast_since(voter, ballot):
        shared = fields & set(later.regions)
        _put_beneath(later, ballot.replaced, shared)
        fields -= shared
    votes.withdraw(dataset, document, voter.name, fields)
    votes.store(dataset, document, voter.name, [answer for answer in ballot.replaced if answer["field"] in fields])


def _remember(ballot: Ballot) -> None:
    answer = {"regions": ballot.regions, "text_digest": ballot.text_digest, "changed": ballot.changed.isoformat()}
    ballot.earlier.append(answer)


def _restore(voter: Voter, ballot: Ballot) -> None:
    """Cast the remembered answer as of its own time: beneath any that the person gave later in another campaign."""
    before = ballot.earlier.pop()
    ballot.regions, ballot.text_digest = before["regions"], before["text_digest"]
    ballot.state, ballot.changed, ballot.replaced = CAST, datetime.fromisoformat(before["changed"]), []
    answers = votes.answers(ballot.regions, ballot.text_digest)
    for later in _cast_since(voter, ballot):
        shared = {answer["field"] for answer in answers} & set(later.regions)
        ballot.replaced += [answer for answer in later.replaced if answer["field"] in shared]
        _put_beneath(later, answers, shared)
        answers = [answer for answer in answers if answer["field"] not in shared]
    ballot.replaced += votes.store(voter.campaign.dataset, ballot.entry.document, voter.name, answers)
    ballot.save()


def _cast_since(voter: Voter, ballot: Ballot) -> QuerySet[Ballot]:
    """The person's later ballots on the same document, in the dataset's other campaigns."""
    others = Campaign.objects.filter(dataset=voter.campaign.dataset).exclude(pk=voter.campaign_id)
    entries = Entry.objects.filter(campaign__in=others, document=ballot.entry.document)
    theirs = Ballot.objects.filter(entry__in=entries, voter__name=voter.name, state=CAST)
    return theirs.filter(changed__gt=ballot.changed).order_by("changed")


def _put_beneath(later: Ballot, answers: list[votes.Answer], fields: set[str]) -> None:
    """On these fields, make `answers` what an undo of the later ballot restores."""
    later.replaced = [answer for answer in later.replaced if answer["field"] not in fields]
    later.replaced += [answer for answer in answers if answer["field"] in fields]
    later.save(update_fields=["replaced"])


def _release_abandoned(voter: Voter) -> None:
    others = voter.campaign.voters.exclude(pk=voter.pk)
    for ballot in Ballot.objects.filter(voter__in=others, state=HELD, changed__lt=timezone.now() - HOLD):
        ballot.delete()
        _free_seat(ballot.entry)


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
    Voter.objects.filter(pk=voter.pk).update(voted=F("voted") + change)

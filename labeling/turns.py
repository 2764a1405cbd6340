"""All that a voter is shown, on the page and over the API. It holds no one else's votes and no model's answer."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from django.db.models import Q, Sum

from labeling import queue
from labeling.digests import digest_of
from labeling.history import past_ballots
from labeling.models import LARGEST_NUMBER, Ballot, Region, Voter
from labeling.skips import open_skips
from socialrec.api.errors import Conflict
from socialrec.datasets.documents import Document, field_names, find_document

State = Literal["ballot", "waiting", "finished", "preparing", "closed"]


@dataclass(frozen=True)
class Question:
    entry: int
    document: str
    text: str
    context: str | None  # the post that a comment answers
    text_digest: str
    regions: dict[str, str]  # for each field, the voter's own last answer; at first, negative
    changes: int | None  # how often a cast ballot has been changed; None for one that is not cast


@dataclass(frozen=True)
class Turn:
    state: State
    question: Question | None
    last_entry: int | None  # for undo: the one that is being changed, else the latest that they voted on or skipped
    last_changes: int | None  # how often that one has been changed
    skipped_entry: int | None  # once nothing else is left, one that they skipped and that still lacks votes
    voted: int
    ballots_cast: int  # by everyone
    ballots_needed: int


def turn_of(voter: Voter, revisit: int | None = None) -> Turn:
    """Their next document, or the entry of their history that they want to `revisit`."""
    campaign = voter.campaign
    state: State
    shown = revisited = _revisited(voter, revisit) if revisit and campaign.open else None
    with suppress(Conflict):  # it is closed
        shown = revisited or queue.take(voter)
    if shown:
        state = "ballot"
    elif not campaign.open:
        state = "closed"
    elif not campaign.queued:
        state = "preparing"
    else:
        state = "waiting" if queue.others_hold_the_rest(voter) else "finished"
    ballots = campaign.voters.aggregate(own=Sum("voted", filter=Q(pk=voter.pk)), everyones=Sum("voted"))
    last = revisited[0] if revisited else past_ballots(voter).first()
    skipped = open_skips().filter(voter=voter).order_by("changed").values_list("entry", flat=True)
    return Turn(
        state=state,
        question=_question(voter, *shown) if shown else None,
        last_entry=last.entry_id if last else None,
        last_changes=len(last.earlier) if last else None,
        skipped_entry=skipped.first() if state in ("waiting", "finished") else None,
        voted=ballots["own"],
        ballots_cast=ballots["everyones"],
        ballots_needed=campaign.ballots_needed,
    )


def _revisited(voter: Voter, entry: int) -> tuple[Ballot, Document] | None:
    ballot = past_ballots(voter).filter(entry=min(entry, LARGEST_NUMBER)).first()
    document = find_document(voter.campaign.dataset, ballot.entry.document) if ballot else None
    return (ballot, document) if ballot and document else None


def _question(voter: Voter, ballot: Ballot, document: Document) -> Question:
    return Question(
        entry=ballot.entry_id,
        document=document.id,
        text=document.text,
        context=document.parent.text if document.parent else None,
        text_digest=digest_of(document.text),
        regions={name: ballot.regions.get(name, Region.NEGATIVE.value) for name in field_names(voter.campaign.dataset)},
        changes=len(ballot.earlier) if ballot.state == Ballot.State.CAST else None,
    )

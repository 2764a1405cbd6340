"""A voter's own ballots, and which of their answers still count."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db import models
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from labeling.digests import digest_of
from labeling.models import Ballot, FieldVote, Voter
from socialrec.datasets.documents import Document, field_names, find_documents


class Lapse(models.TextChoices):
    TEXT = "text", _("The text has changed since, so your answers no longer count.")
    REPLACED = "replaced", _("Answers that have since been replaced or removed no longer count, and are not shown.")
    FIELDS = "fields", _("Answers on fields that have since been removed no longer count, and are not shown.")


@dataclass(frozen=True)
class PastBallot:
    entry: int
    document: str
    text: str | None  # None if the document is gone
    state: str
    changed: datetime
    regions: dict[str, str]  # the answers that count
    lapsed: Lapse | None  # why the others do not


def past_ballots(voter: Voter) -> QuerySet[Ballot]:
    return voter.ballots.exclude(state=Ballot.State.HELD).select_related("entry").order_by("-changed")


def as_they_stand(voter: Voter, ballots: Sequence[Ballot]) -> list[PastBallot]:
    """Holds each ballot against the votes as they are, by the rule of `consensus.counted_votes`."""
    dataset = voter.campaign.dataset
    documents = find_documents(dataset, [ballot.entry.document for ballot in ballots])
    fields = set(field_names(dataset))
    signed = FieldVote.objects.of(dataset).filter(document__in=documents, voter=voter.name)
    stored = set(signed.values_list("document", "field", "region"))
    return [_standing(ballot, documents.get(ballot.entry.document), fields, stored) for ballot in ballots]


def _standing(
    ballot: Ballot, document: Document | None, fields: set[str], stored: set[tuple[str, str, str]]
) -> PastBallot:
    key = ballot.entry.document
    given = ballot.regions if ballot.state == Ballot.State.CAST else {}
    kept = {field: region for field, region in given.items() if (key, field, region) in stored}
    counting = {field: region for field, region in kept.items() if field in fields}
    lapsed = None
    if given and (document is None or ballot.text_digest not in ("", digest_of(document.text))):
        counting, lapsed = {}, Lapse.TEXT
    elif kept != given:
        lapsed = Lapse.REPLACED
    elif counting != kept:
        lapsed = Lapse.FIELDS
    text = document.text if document else None
    return PastBallot(ballot.entry_id, key, text, ballot.state, ballot.changed, counting, lapsed)

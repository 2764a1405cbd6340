"""What managers are shown about the votes, on pages and over the API."""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, ClassVar

from labeling.digests import digest_of
from labeling.models import LARGEST_NUMBER, Ballot, Campaign, FieldVote, Region
from socialrec.datasets.documents import field_names, find_documents
from socialrec.datasets.models import Dataset

if TYPE_CHECKING:
    import pandas as pd

DISPUTES_SHOWN = 10
DOCUMENTS_TO_JUDGE = 30  # alpha on fewer is mostly noise
STATUSES = ("tied", "disputed", "decided", "all")


@dataclass(frozen=True)
class Label:
    REGIONS: ClassVar[list[str]] = Region.values

    document: str
    field: str
    region: str | None  # None while it is tied
    decided: bool
    positive: int
    boundary: int
    negative: int
    text: str
    context: str | None
    text_digest: str


@dataclass(frozen=True)
class FieldAgreement:
    field: str
    alpha: float | None
    positive: int  # documents with this label
    boundary: int
    negative: int
    tied: int

    @property
    def can_be_judged(self) -> bool:
        return self.positive + self.boundary + self.negative + self.tied >= DOCUMENTS_TO_JUDGE


@dataclass(frozen=True)
class VoterAgreement:
    voter: str
    documents: int
    agreement: float | None
    relevant_agreement: float | None
    median_seconds: float | None


@dataclass(frozen=True)
class Dashboard:
    documents: int
    votes: int
    set_aside: int  # votes whose text has changed or whose field or document is gone
    tied: int
    by_field: list[FieldAgreement]
    by_voter: list[VoterAgreement]
    disputed: list[Label]


def dashboard_of(dataset: Dataset, campaign: Campaign | None = None) -> Dashboard:
    """Over all the votes of the dataset, or all those on a campaign's documents."""
    return _dashboard(dataset, campaign, (_version(dataset), campaign and campaign.queued))


@lru_cache(maxsize=16)
def _dashboard(dataset: Dataset, campaign: Campaign | None, version: object) -> Dashboard:
    from labeling import agreement, consensus

    rows = FieldVote.objects.of(dataset)
    if campaign:
        # Starting from the votes, since a queue may hold a million documents that nobody has reached.
        reached = campaign.entries.filter(document__in=rows.values("document"))
        rows = rows.filter(document__in=reached.values("document"))
    votes = consensus.counted_votes(dataset, rows)
    tally = consensus.tally(votes)
    by_field = []
    for field in field_names(dataset):
        questions = tally[tally["field"] == field]
        alpha = agreement.krippendorff_alpha(questions[consensus.REGIONS].to_numpy())
        labels = (int((questions["region"] == region).sum()) for region in (*consensus.REGIONS, ""))
        by_field.append(FieldAgreement(field, alpha, *labels))
    voters = agreement.voter_agreement(votes, tally).assign(median_seconds=_pace(dataset, campaign))
    return Dashboard(
        documents=tally["document"].nunique(),
        votes=len(votes),
        set_aside=max(0, rows.count() - len(votes)),
        tied=sum(field.tied for field in by_field),
        by_field=by_field,
        by_voter=[VoterAgreement(*row) for row in voters.astype(object).where(voters.notna(), None).itertuples()],
        disputed=_with_texts(dataset, agreement.most_disputed(tally, DISPUTES_SHOWN)),
    )


def questions_with(dataset: Dataset, status: str) -> "pd.DataFrame":
    """Rows of the tally that have one of `STATUSES`, the most disputed first.

    The index is a row's rank among all, which no decision moves. Paging by it misses no tie as others are decided.
    """
    ranked = _ranked(dataset, _version(dataset))
    chosen = {"tied": ranked["region"] == "", "disputed": ranked["disputes"] > 0, "decided": ranked["decided"]}
    return ranked[chosen[status]] if status in chosen else ranked


def labels_from(dataset: Dataset, questions: "pd.DataFrame", rank: int, limit: int) -> tuple[list[Label], int | None]:
    """A page of `questions_with`, and the rank at which the next begins."""
    rest = questions[questions.index >= min(rank, LARGEST_NUMBER)]
    return _with_texts(dataset, rest.head(limit)), int(rest.index[limit]) if len(rest) > limit else None


@lru_cache(maxsize=2)
def _ranked(dataset: Dataset, version: object) -> "pd.DataFrame":
    from labeling import agreement, consensus

    return agreement.by_dispute(consensus.tally(consensus.counted_votes(dataset))).reset_index(drop=True)


def _version(dataset: Dataset) -> object:
    """Changes with every vote, decision, edit and import, so that the votes are read once between two of them."""
    return dataset.revision, Dataset.objects.values_list("changed_at", flat=True).get(pk=dataset.pk)


def _with_texts(dataset: Dataset, questions: "pd.DataFrame") -> list[Label]:
    documents = find_documents(dataset, questions["document"])
    return [
        Label(
            **{name: row[name] for name in ("document", "field", "decided", "positive", "boundary", "negative")},
            region=row["region"] or None,
            text=document.text,
            context=document.parent.text if document.parent else None,
            text_digest=digest_of(document.text),
        )
        for row in questions.to_dict("records")
        if (document := documents.get(row["document"]))
    ]


def _pace(dataset: Dataset, campaign: Campaign | None) -> "pd.Series":
    """The median, which a voter's break does not move."""
    import pandas as pd

    campaigns = [campaign] if campaign else Campaign.objects.filter(dataset=dataset)
    timed = Ballot.objects.filter(voter__campaign__in=campaigns, state=Ballot.State.CAST, seconds__isnull=False)
    frame = pd.DataFrame(list(timed.values_list("voter__name", "seconds")), columns=["voter", "seconds"])
    return frame.groupby("voter")["seconds"].median()

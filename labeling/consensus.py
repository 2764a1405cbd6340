"""From votes to labels."""

import numpy as np
import pandas as pd
from django.db.models import Min, QuerySet

from labeling.digests import present_digest
from labeling.models import FieldVote, Region
from socialrec.datasets.bulk import read_frame, whole_table
from socialrec.datasets.documents import field_names
from socialrec.datasets.models import Dataset

VOTE_COLUMNS = ["document", "voter", "field", "region", "overrides", "text_digest"]
REGIONS = list(Region.values)


def label_frame(dataset: Dataset) -> pd.DataFrame:
    """`document`, `field`, `region` and the number of `votes`, for each question that is not tied."""
    found = tally(counted_votes(dataset, whole_table(FieldVote, dataset)))
    return found.loc[found["region"] != "", ["document", "field", "region", "votes"]].reset_index(drop=True)


def counted_votes(dataset: Dataset, rows: QuerySet[FieldVote]) -> pd.DataFrame:
    """The votes whose field still exists and whose document still has the text that they were cast on."""
    votes = read_frame(rows.filter(field__in=field_names(dataset)), VOTE_COLUMNS)
    firsts = rows.values("document").annotate(first=Min("pk")).values("first")
    one_per_document = FieldVote.objects.filter(pk__in=firsts)
    present = votes["document"].map(dict(one_per_document.values_list("document", present_digest(dataset))))
    return votes[(present != "") & ((votes["text_digest"] == present) | (votes["text_digest"] == ""))]


def tally(votes: pd.DataFrame) -> pd.DataFrame:
    """A row per document and field: the votes for each region and in all, whether it was `decided`, and its `region`.

    That is the region of a manager's decision, else the one with the most votes, else "" for a tie.
    """
    grouped = votes.groupby(["document", "field"])
    question, questions = grouped.ngroup().to_numpy(int), grouped.size().index
    counts = np.zeros((len(questions), 2, len(REGIONS)), int)
    np.add.at(counts, (question, votes["overrides"].to_numpy(int), pd.Index(REGIONS).get_indexer(votes["region"])), 1)
    cast, decisions = counts[:, 0], counts[:, 1]
    decided = decisions.sum(axis=1) > 0
    deciding = np.where(decided[:, None], decisions, cast)
    tied = (deciding == deciding.max(axis=1, keepdims=True)).sum(axis=1) > 1
    return questions.to_frame(index=False).assign(
        **dict(zip(REGIONS, cast.T, strict=True)),
        votes=counts.sum(axis=(1, 2)),
        decided=decided,
        region=np.where(tied, "", np.array(REGIONS)[deciding.argmax(axis=1)]),
    )

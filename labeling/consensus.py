"""From votes to labels."""

import pandas as pd
from django.db.models import Min, QuerySet

from labeling.digests import present_digest
from labeling.models import FieldVote
from labeling.tallying import labels_of, tally
from socialrec.datasets.bulk import read_frame, whole_table
from socialrec.datasets.documents import field_names
from socialrec.datasets.models import Dataset

VOTE_COLUMNS = ["document", "voter", "field", "region", "overrides", "text_digest"]


def label_frame(dataset: Dataset) -> pd.DataFrame:
    return labels_of(tally(counted_votes(dataset, whole_table(FieldVote, dataset))))


def counted_votes(dataset: Dataset, rows: QuerySet[FieldVote]) -> pd.DataFrame:
    """The votes whose field still exists and whose document still has the text that they were cast on."""
    votes = read_frame(rows.filter(field__in=field_names(dataset)), VOTE_COLUMNS)
    firsts = rows.values("document").annotate(first=Min("pk")).values("first")
    one_per_document = FieldVote.objects.filter(pk__in=firsts)
    present = votes["document"].map(dict(one_per_document.values_list("document", present_digest(dataset))))
    return votes[(present != "") & ((votes["text_digest"] == present) | (votes["text_digest"] == ""))]

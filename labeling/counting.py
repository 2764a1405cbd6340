"""A dataset's votes, added up. Each process keeps its last count, and redoes the documents voted on since."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from django.db.models import BigIntegerField, Count, QuerySet, Sum

from labeling import agreement, consensus, tallying
from labeling.models import FieldVote
from socialrec.datasets.bulk import read_frame, snapshot, whole_table
from socialrec.datasets.models import Dataset

# Each is a parameter of one query. Past so many, all the votes are read.
MOST_RECOUNTED = 5000

DATASETS_KEPT = 4  # the counts of a large one take tens of megabytes

latest: dict[int, "Counted"] = {}  # by dataset, the one counted longest ago first


@dataclass(frozen=True)
class Counted:
    """Each frame has a `document` column."""

    revision: int
    edits: int
    # Each document's `stored` votes and the sum of their `keys`. Within a revision a vote is never changed in place,
    # but replaced under a new key. The largest key would not do, as keys need not be committed in their order.
    marks: pd.DataFrame
    questions: pd.DataFrame  # `agreement.by_dispute` of the tally
    pairings: pd.DataFrame  # as `agreement.pairings`

    def within(self, documents: pd.Series) -> Self:
        frames = (self.marks, self.questions, self.pairings)
        return type(self)(self.revision, self.edits, *(frame[_among(frame, documents)] for frame in frames))


def counted(dataset: Dataset) -> Counted:
    with snapshot():
        dataset = Dataset.objects.get(pk=dataset.pk)
        revision, edits = dataset.revision, dataset.versions.get("field_votes", 0)
        earlier = latest.get(dataset.pk)
        if earlier and earlier.revision != revision:
            earlier = None  # A text, a field or a vote may have been changed in place.
        if earlier and earlier.edits == edits:
            return earlier
        votes = FieldVote.objects.of(dataset)
        by_document = votes.values("document").annotate(
            stored=Count("*"), keys=Sum("pk", output_field=BigIntegerField())
        )
        marks = read_frame(by_document, ["document", "stored", "keys"])
        if earlier and len(changed := _changed(earlier.marks, marks)) <= MOST_RECOUNTED:
            fresh = _add_up(dataset, votes.filter(document__in=changed.tolist()))
            kept = (frame[~_among(frame, changed)] for frame in (earlier.questions, earlier.pairings))
            questions, pairings = (pd.concat(parts, ignore_index=True) for parts in zip(kept, fresh, strict=True))
        else:
            questions, pairings = _add_up(dataset, whole_table(FieldVote, dataset))
    found = Counted(revision, edits, marks, agreement.by_dispute(questions), pairings)
    latest.pop(dataset.pk, None)
    latest[dataset.pk] = found
    for oldest in list(latest)[:-DATASETS_KEPT]:
        latest.pop(oldest, None)
    return found


def _add_up(dataset: Dataset, rows: QuerySet[FieldVote]) -> tuple[pd.DataFrame, pd.DataFrame]:
    votes = consensus.counted_votes(dataset, rows)
    tally = tallying.tally(votes)
    return tally, agreement.pairings(votes, tally)


def _changed(before: pd.DataFrame, now: pd.DataFrame) -> pd.Series:
    return pd.concat([before, now]).drop_duplicates(keep=False)["document"].drop_duplicates()


def _among(frame: pd.DataFrame, documents: pd.Series) -> np.ndarray:
    """pandas's `isin` would go through the documents in Python."""
    return pc.is_in(pa.array(frame["document"]), pa.array(documents)).to_numpy(zero_copy_only=False)

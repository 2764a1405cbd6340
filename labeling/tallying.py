"""From counted votes to each question's region. It needs no database."""

import numpy as np
import pandas as pd

from socialrec.datasets.tables import REGIONS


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


def labels_of(questions: pd.DataFrame) -> pd.DataFrame:
    """From a tally: `document`, `field`, `region` and the number of `votes`, for each question that is not tied."""
    return questions.loc[questions["region"] != "", ["document", "field", "region", "votes"]].reset_index(drop=True)

"""How far voters agree. A question is one document and one field; `tally` is `consensus.tally` of the votes."""

import numpy as np
import pandas as pd

from socialrec.datasets.tables import REGIONS


def krippendorff_alpha(counts: np.ndarray) -> float | None:
    """Nominal alpha from the votes per question (rows) and answer (columns); None where no two votes could differ.

    `alpha = 1 - (n - 1) * sum_u[(m_u^2 - sum_c n_uc^2) / (m_u - 1)] / (n^2 - sum_c n_c^2)`, over the questions `u`
    with `m_u >= 2` votes, `n_uc` of them for answer `c`. Source: Krippendorff, Content Analysis.

    >>> krippendorff_alpha(np.array([[2, 0], [0, 2], [1, 1], [1, 1]]))
    0.125
    """
    paired = counts[counts.sum(axis=1) >= 2].astype(float)
    votes, totals = paired.sum(axis=1), paired.sum(axis=0)
    observed = ((votes**2 - (paired**2).sum(axis=1)) / (votes - 1)).sum()
    expected = totals.sum() ** 2 - (totals**2).sum()
    return float(1 - (totals.sum() - 1) * observed / expected) if expected else None


def pairings(votes: pd.DataFrame, tally: pd.DataFrame) -> pd.DataFrame:
    """Per `document` and `voter`: the `others`' votes on their questions, and how many of those are the `same`.

    Most fields are plainly negative, so even a careless voter mostly agrees. `relevant_others` and `relevant_same`
    leave out the questions on which everyone voted negative.
    """
    cast = votes[~votes["overrides"]].merge(tally[["document", "field", *REGIONS]])
    counts = cast[REGIONS].to_numpy()
    same = counts[np.arange(len(cast)), pd.Index(REGIONS).get_indexer(cast["region"])] - 1
    others = counts.sum(axis=1) - 1
    relevant = (cast["positive"] + cast["boundary"] > 0).to_numpy()
    pairs = {"same": same, "others": others, "relevant_same": same * relevant, "relevant_others": others * relevant}
    return pd.DataFrame(pairs).groupby([cast["document"], cast["voter"]], sort=False).sum().reset_index()


def voter_agreement(pairings: pd.DataFrame) -> pd.DataFrame:
    """Per voter: `documents`, and the share of others' votes that equal theirs. NaN where there are none."""
    by_voter = pairings.groupby("voter")
    sums = by_voter.sum(numeric_only=True)
    return pd.DataFrame(
        {
            "documents": by_voter.size(),
            "agreement": sums["same"] / sums["others"],
            "relevant_agreement": sums["relevant_same"] / sums["relevant_others"],
        }
    )


def by_dispute(tally: pd.DataFrame) -> pd.DataFrame:
    """Questions with the most pairs of voters who disagree come first; their number is `disputes`.

    The index is a row's rank, which no decision moves. Paging by it misses no tie as others are decided.
    """
    counts = tally[REGIONS].to_numpy()
    disputes = (counts.sum(axis=1) ** 2 - (counts**2).sum(axis=1)) // 2
    order = {"by": ["disputes", "document", "field"], "ascending": [False, True, True]}
    return tally.assign(disputes=disputes).sort_values(**order, ignore_index=True)


def most_disputed(ranked: pd.DataFrame, limit: int) -> pd.DataFrame:
    """From rows of `by_dispute`, the most disputed question of each of the `limit` most disputed documents."""
    return ranked[ranked["disputes"] > 0].drop_duplicates("document").head(limit)

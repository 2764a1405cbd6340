"""Generated labels: the planted truth with noise added. No person gave them."""

import numpy as np
import pandas as pd

from socialrec.datasets.generated.population import Population
from socialrec.datasets.generated.sampling import columns_by_weight, texts_at
from socialrec.datasets.generated.writing import OFF_TOPIC, TOPICS
from socialrec.datasets.tables import REGIONS

VOTERS = [f"generated-{number}" for number in range(1, 6)]
# The chance of each region being voted (columns) for each true region (rows).
CONFUSION = np.array([[0.88, 0.09, 0.03], [0.25, 0.55, 0.20], [0.005, 0.025, 0.97]])


def field_votes(people: Population, document_fields: pd.DataFrame) -> pd.DataFrame:
    rng = people.stream("field votes")
    # Mixed documents are asked about more often, as in a campaign on the least certain, so that boundaries get votes.
    doubt = np.where(document_fields["also"] == "", 1, 5)
    chosen = document_fields.iloc[np.sort(np.argsort(rng.exponential(1 / doubt))[: people.sizes.voted_documents])]
    asked = pd.MultiIndex.from_product([VOTERS, TOPICS[:OFF_TOPIC]], names=["voter", "field"]).to_frame(index=False)
    votes = chosen.rename(columns={"field": "main"}).merge(asked, how="cross")
    truth = np.select([votes["field"] == votes["main"], votes["field"] == votes["also"]], [0, 1], 2)
    return votes[["document", "voter", "field"]].assign(
        region=texts_at(REGIONS, columns_by_weight(CONFUSION, truth, rng))
    )


def tie_scores(people: Population, closeness: pd.DataFrame) -> pd.DataFrame:
    rng = people.stream("tie scores")
    scorers = people.ids.sample(people.sizes.scorers, random_state=rng)
    scored = closeness[closeness["user"].isin(scorers)].sort_values(["user", "friend"], ignore_index=True)
    score = np.rint(1 + 10 * scored["closeness"] + rng.normal(0, 0.7, len(scored)))
    return scored[["user", "friend"]].assign(score=score.clip(1, 10).astype(int))

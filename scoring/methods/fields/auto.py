"""The default fields method: all the evidence that the text gives, corrected by the votes.

    log-odds = SLOPE * (evidence - RIVALRY * the best topic's evidence - POSITIVE_LEAD) + logit(POSITIVE_CHANCE)

See `evidence` for the text's part, and `correction` for the votes'.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
from pydantic import Field
from scipy import sparse
from scipy.special import logit

from scoring.methods import base
from scoring.methods.arithmetic import unit_rows
from scoring.methods.community import Community
from scoring.methods.fields.labels import locate
from scoring.methods.fields.placement import ALPHA, BETA, Placement
from scoring.methods.fields.three_way import lead, normalise
from scoring.methods.stored_names import stored

if TYPE_CHECKING:
    from scoring.methods.fields.space import Space

RIVALRY = 0.25  # the share of the best topic's evidence that is taken from each field's. Tuned
# The lead at which a document becomes positive, and how fast the log-odds of belonging rise with the lead. Tuned
POSITIVE_LEAD, SLOPE = 0.23, 14.0
# The chances of belonging at which the boundary and the positive region begin. The best F1 lies below even odds. Tuned
BOUNDARY_CHANCE, POSITIVE_CHANCE = 0.1, 0.35
# What a label of each region teaches as its chance.
TARGETS = np.array([0, (BOUNDARY_CHANCE + POSITIVE_CHANCE) / 2, 1])
MOST_LABELLED = 10_000  # documents to learn from. Bound


@stored("fields.auto")
@dataclass(frozen=True)
class Auto(Placement):
    """Its scores are scaled to the paper's thresholds, so calibrated thresholds do not apply to it."""

    class Params(base.Params):
        sentence_tokens: int = Field(
            40_000, ge=0, le=5_000_000, description="How much text the encoder reads as whole documents."
        )

    @classmethod
    def fit(cls, data: Community, params: Params, context: base.Context) -> Self:
        from scoring.methods.fields.evidence import evidence
        from scoring.methods.fields.expansion import expand
        from scoring.methods.fields.space import Space

        space = expand(Space.of(data, context.part(0, 0.6)))
        names = space.topics.names
        cosines = evidence(data.documents["text"], space, params.sentence_tokens, context.part(0.6, 0.9))
        odds = SLOPE * (lead(cosines, RIVALRY)[:, : len(names)] - POSITIVE_LEAD) + float(logit(POSITIVE_CHANCE))
        labelled, taught = _correct(odds, cosines, data, space, context.part(0.9, 1))
        scores = normalise(odds, logit(BOUNDARY_CHANCE), logit(POSITIVE_CHANCE)).astype(np.float32)
        scores[np.diff(space.corpus.starts) == 0] = 0
        facts = space.facts() | {"labelled_documents": labelled, "learned_fields": taught}
        if labelled:
            outcome = f"improved {', '.join(taught)}" if taught else "did not improve any field yet, so are not used"
            facts["notes"] = [*space.notes, f"In cross-validation, the votes on {labelled:,} documents {outcome}."]
        return cls(names, data.documents[["id"]], scores, ALPHA, BETA, facts)


def _correct(
    odds: np.ndarray, cosines: np.ndarray, data: Community, space: "Space", context: base.Context
) -> tuple[int, list[str]]:
    """Correct `odds` in place. Returns how many documents were learned from, and the fields that gained by it."""
    from scoring.methods.fields.correction import learn

    labels = locate(data.field_labels, data.documents["id"], space.topics.names)
    if labels.empty:
        return 0, []
    table = labels.assign(target=TARGETS[labels["region"]]).pivot_table("target", "document", "field")
    table = table.sample(min(len(table), MOST_LABELLED), random_state=context.seed)
    rows, targets = table.index.to_numpy(), table.reindex(columns=range(odds.shape[1])).to_numpy()

    uses = space.counts.sign()
    rarity = np.log((len(odds) + 1) / (uses.sum(axis=0) + 1))
    # Only words of the labelled documents can get a weight.
    seen = np.unique(uses[rows].indices)

    def features(chosen: np.ndarray | slice) -> list[np.ndarray | sparse.csr_array]:
        terms = unit_rows(uses[chosen] @ sparse.diags_array(rarity))[:, seen]
        return [space.documents(chosen), terms, cosines[chosen], np.ones((terms.shape[0], 1), np.float32)]

    correction, kept = learn(features(rows), odds[rows], targets, context.part(0, 0.7))
    if kept.any():
        odds += space.for_all(lambda chunk: correction(features(chunk)), context.part(0.7, 1))
    return len(rows), [name for name, helped in zip(space.topics.names, kept, strict=True) if helped]

"""Who moves in the same circles, as when people only meet within a cohort that no profile names.

Each person's vector starts random, and is averaged with those of their contacts again and again, so that a circle comes
to share one. This is a random projection of a lazy random walk, after FastRP: Chen, Sultan, Tian, Chen and Skiena 2019,
"Fast and Accurate Network Embeddings via Very Sparse Random Projection".
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

from scoring.methods.arithmetic import ratio
from scoring.methods.matches.auto.model import PairModel
from scoring.methods.matches.auto.negative_sampling import with_negatives
from scoring.methods.matches.eligibility import Eligibility
from scoring.methods.matches.history import History
from scoring.methods.models.logistic import fit_logistic
from scoring.methods.stored_names import stored

DIMENSIONS = 32  # Convention
STEPS = (3, 6, 12)  # of averaging, from which held-out contacts choose. Convention
FOLDS = 5  # of which one is held out. Convention
MOST_HELD_OUT = 20_000  # Bound
PRIOR_DEVIATION = 5  # of the three weights: nearly flat. Convention
LEAST_Z = 4  # standard errors of the cosine's weight, below which the embedding is not used. Convention


class _Trial(NamedTuple):
    z: float
    steps: int
    offset: float
    weight: float


@stored("matches.graph_embedding")
@dataclass(frozen=True)
class GraphEmbedding:
    """`proximity = sigmoid(offset + weight * cosine)`: how much two people resemble the pairs that are in contact.

    Someone with no contacts has a vector of zeros, and a proximity of one half to everyone.
    """

    vectors: np.ndarray  # people by dimensions, of length 1
    offset: float
    weight: float

    @classmethod
    def fit(
        cls, contacts: History, model: PairModel, eligibility: Eligibility, random: np.random.Generator
    ) -> Self | None:
        """None, unless it picks out held-out contacts better than the profiles alone do."""
        is_held_out = contacts.folds(FOLDS, random) == 0
        held_out = contacts.take(is_held_out).sample(MOST_HELD_OUT, random)
        sender, other, was_contacted = with_negatives(held_out, eligibility, random)
        # The table has seen these contacts, so the test errs against the embedding.
        by_profile = model.traits.pair_values(model.interest.table, sender, other)
        best = _Trial(0, 0, 0, 0)
        for steps, vectors in _embeddings(contacts.take(~is_held_out), random).items():
            cosines = np.vecdot(vectors[sender], vectors[other])
            rows = cosines != 0
            if rows.sum() > 1:
                columns = np.column_stack([np.ones(rows.sum()), cosines[rows], by_profile[rows]])
                offset, weight, _ = fit_logistic([columns], was_contacted[rows], PRIOR_DEVIATION)
                # At even odds, the weight's standard error is 2 / (deviation of its column * root of the rows).
                z = weight * cosines[rows].std() * np.sqrt(rows.sum()) / 2
                best = max(best, _Trial(z, steps, offset, weight))
        if best.z < LEAST_Z:
            return None
        return cls(_embeddings(contacts, random)[best.steps], best.offset, best.weight)

    def proximity(self, users: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        """For a row of candidates per user."""
        from scoring.methods.matches.auto.kernels import dots

        cosines = dots(self.vectors[users], self.vectors, candidates)
        return expit(np.where(cosines != 0, self.offset + self.weight * cosines, 0), dtype=np.float32)

    def buckets(self, people_each: int) -> np.ndarray:
        """A locality-sensitive hash per person: the first signs of their vector, which a close circle mostly shares."""
        bits = int(np.log2(max(len(self.vectors) / people_each, 1)))
        return (self.vectors[:, :bits] > 0) @ (1 << np.arange(bits))


def _embeddings(contacts: History, random: np.random.Generator) -> dict[int, np.ndarray]:
    """Everyone's vector after each of `STEPS`."""
    partners = contacts.sent + contacts.sent.T
    degrees = partners.sum(axis=1)[:, None]
    vectors, found = random.standard_normal((contacts.n_users, DIMENSIONS), np.float32), {}
    for step in range(1, STEPS[-1] + 1):
        vectors = vectors + partners @ vectors / degrees.clip(min=1)
        # Averaging draws everyone to one vector, which is taken out.
        common = (degrees * vectors).sum(axis=0) / max(degrees.sum(), 1)
        vectors = (vectors - common) * (degrees > 0)
        if step in STEPS:
            found[step] = ratio(vectors, np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
    return found

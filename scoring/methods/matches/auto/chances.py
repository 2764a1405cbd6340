"""The fitted model, in a form that is quick for one pair and for thousands of candidates alike."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import expit

from scoring.methods.matches.auto.overlap import Overlap
from scoring.methods.matches.auto.traits import Traits


@dataclass(frozen=True)
class Terms:
    """`own[user] + theirs[candidate] + traits[user] @ table @ traits[candidate]`, plus the weighted overlaps."""

    own: np.ndarray
    theirs: np.ndarray
    table: np.ndarray
    own_wants: float  # the weight of the share of the user's wants that the candidate offers
    their_wants: float


@dataclass(frozen=True)
class Chances:
    """Two logits per pair: of the user's interest, and of the candidate's reply. Position -1 is a stranger."""

    traits: Traits
    overlap: Overlap
    sides: tuple[Terms, Terms]
    overlap_alone: bool  # the two sums are then shares of wants met, not logits

    def of_pairs(self, users: np.ndarray, candidates: np.ndarray) -> list[np.ndarray]:
        own_wants, their_wants = self.overlap.shares_met(users, candidates), self.overlap.shares_met(candidates, users)
        return [
            (side.own[users] + side.theirs[candidates] + self.traits.pair_values(side.table, users, candidates))
            + (side.own_wants * own_wants + side.their_wants * their_wants)
            for side in self.sides
        ]

    def of_shortlist(self, users: np.ndarray, shortlist: np.ndarray) -> list[np.ndarray]:
        """The same as `of_pairs`, for a row of candidates per user."""
        from scoring.methods.matches.auto.summing import weighted_sums

        rows = (self.features.indptr, self.features.indices, self.features.data)
        sums = weighted_sums(*(self.tastes(users, side) for side in self.sides), *rows, shortlist)
        return [side.own[users, None] + side.theirs[shortlist] + sums[n] for n, side in enumerate(self.sides)]

    def score(self, interest: np.ndarray, reply: np.ndarray) -> np.ndarray:
        # Rounded, so that equal shares are equal in whatever order they were summed.
        return ((interest + reply) / 2).round(5) if self.overlap_alone else expit(interest) * expit(reply)

    def tastes(self, users: np.ndarray, side: Terms) -> np.ndarray:
        """Users by `features`: what each feature of a candidate adds to one side's logit."""
        wants, offers = self.overlap.wants[users].toarray(), self.overlap.offers[users].toarray()
        parts = [self.traits.shares[users] @ side.table, side.own_wants * wants, side.their_wants * offers]
        return np.hstack(parts, dtype=np.float32)

    @cached_property
    def features(self) -> sparse.csr_array:
        return sparse.hstack([self.traits.shares, self.overlap.offers, self.overlap.wants], format="csr")

"""Keeps a few popular people from heading every list.

    score on a list = score * exp(-penalty of the candidate * jitter of the pair)

Someone who would be on more first pages than their quota gets a penalty. Each pair's jitter is random, from 0 to 1, so
the penalty takes them off some lists, and leaves them where they are most clearly the best choice. Penalties rise with
excess demand, as prices do in Walras's tâtonnement.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from scoring.methods.arithmetic import ratio
from scoring.methods.stored_names import stored

FIRST_PAGE = 10  # the rows that count as exposure. Convention
SLACK = 1.5  # on an even share, as penalties never settle if every quota must be met exactly. Convention
# The search ends after so many rounds, or when nobody is further over their quota than this. Convention
ROUNDS, TOLERANCE = 30, 1.15
# A round multiplies `penalty + FIRST_STEP` by the excess over the quota, by `MOST_GROWTH` at most. Convention
FIRST_STEP, MOST_GROWTH, LARGEST_PENALTY = 0.1, 3, 50


@stored("matches.exposure_penalty")
@dataclass(frozen=True)
class ExposurePenalty:
    """Its methods take a row of `candidates` for each of `users`, padded with -1."""

    penalty: np.ndarray  # per person
    phase: np.ndarray  # a random number from 0 to 1 per person

    @classmethod
    def fit(
        cls, users: np.ndarray, candidates: np.ndarray, scores: np.ndarray, spread: float, phase: np.ndarray
    ) -> Self:
        """`quota = (SLACK * even share) ^ spread * lists that could show the person ^ (1 - spread) + 1`."""
        n_people, is_listed = len(phase), candidates >= 0
        lengths = is_listed.sum(axis=1)
        audience = np.bincount(candidates[is_listed], minlength=n_people)
        chance_of_first_page = ratio(FIRST_PAGE, lengths).clip(max=1)
        even_share = np.bincount(candidates[is_listed], np.repeat(chance_of_first_page, lengths), n_people)
        quota = (SLACK * even_share) ** spread * audience ** (1 - spread) + 1

        found = cls(np.zeros(n_people, np.float32), phase)
        jitter = found._jitter(users, candidates)
        for _ in range(ROUNDS if spread else 0):
            shown = _first_pages(candidates, scores * np.exp(-found.penalty[candidates] * jitter))
            excess = np.bincount(shown[shown >= 0], minlength=n_people) / quota
            if excess.max(initial=0) <= TOLERANCE:
                break
            # Penalties only rise: letting them fall too makes them swing.
            raised = (found.penalty + FIRST_STEP) * excess.clip(1, MOST_GROWTH) - FIRST_STEP
            found.penalty[:] = np.where(excess > 1, raised.clip(max=LARGEST_PENALTY), found.penalty)
        return found

    def applied(self, users: np.ndarray, candidates: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return scores * np.exp(-self.penalty[candidates] * self._jitter(users, candidates))

    def _jitter(self, users: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        """A pair's is the same both ways, so that two people see each other."""
        sums = self.phase[users, None] + self.phase[candidates]
        return sums - np.floor(sums)


def best_columns(scores: np.ndarray, top: int) -> np.ndarray:
    """The columns of each row's `top` highest scores, in no order."""
    if scores.shape[1] <= top:
        return np.broadcast_to(np.arange(scores.shape[1]), scores.shape)
    return np.argpartition(scores, -top, axis=1)[:, -top:]


def exposure_report(candidates: np.ndarray, scores: np.ndarray, chances: np.ndarray | None) -> dict[str, float | None]:
    """What the first pages of these lists look like. `chances` are those of a yes on both sides."""
    shown = _first_pages(candidates, scores)
    is_shown = shown >= 0
    exposure = np.bincount(shown[is_shown], minlength=1)
    mutual_chance = None
    if chances is not None:
        mutual_chance = float(ratio(_first_pages(chances, scores)[is_shown].sum(), is_shown.sum()))
    return {
        "lists": len(candidates),
        "people_shown": int((exposure > 0).sum()),
        "busiest_share": float(exposure.max() / len(candidates)),
        "mutual_chance": mutual_chance,
    }


def _first_pages(values: np.ndarray, scores: np.ndarray) -> np.ndarray:
    return np.take_along_axis(values, best_columns(scores, FIRST_PAGE), axis=1)

"""Who moves in the same circles, as when people only meet within a cohort that no profile names."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from scoring.methods.arithmetic import ratio
from scoring.methods.matches.auto.blend import logistic_weights
from scoring.methods.matches.auto.chances import Chances
from scoring.methods.matches.auto.choices import choices
from scoring.methods.matches.eligibility import Eligibility
from scoring.methods.matches.history import History

DIMENSIONS = 32
STEPS = (3, 6, 12)
MOST_TRIED = 20_000
LEAST_EVIDENCE = 4  # standard errors


@dataclass(frozen=True)
class Nearness:
    """`sigmoid(offset + weight * cosine)` of two people's places: how much their pair resembles those in contact.

    A place starts as a random vector and is averaged with those of a person's partners, again and again, so that a
    circle comes to share one. Someone with no contacts has no place, and a nearness of one half to everyone.
    """

    places: np.ndarray  # people by dimensions, of length 1
    offset: float
    weight: float

    @classmethod
    def learn(
        cls, contacts: History, chances: Chances, eligibility: Eligibility, random: np.random.Generator
    ) -> Self | None:
        """None, unless it picks out held-out contacts better than the profiles alone do."""
        is_held_out = contacts.folds(5, random) == 0
        sender, other, chosen = choices(contacts.take(is_held_out).sample(MOST_TRIED, random), eligibility, random)
        by_profile = chances.traits.pair_values(chances.sides[0].table, sender, other)
        best = (0.0, 0, 0.0, 0.0)
        for steps, places in zip(STEPS, _places(contacts.take(~is_held_out), random), strict=True):
            cosines = np.vecdot(places[sender], places[other])
            rows = cosines != 0
            if rows.sum() > 1:
                columns = np.column_stack([np.ones(rows.sum()), cosines[rows], by_profile[rows]])
                offset, weight, _ = logistic_weights(columns, chosen[rows], np.zeros(3), np.full(3, 5))
                best = max(best, (weight * cosines[rows].std() * np.sqrt(rows.sum()) / 2, steps, offset, weight))
        evidence, steps, offset, weight = best
        if evidence < LEAST_EVIDENCE:
            return None
        return cls(_places(contacts, random)[STEPS.index(steps)], offset, weight)

    def of_shortlist(self, users: np.ndarray, shortlist: np.ndarray) -> np.ndarray:
        from scoring.methods.matches.auto.summing import dots

        cosines = dots(self.places[users], self.places, shortlist)
        return expit(np.where(cosines != 0, self.offset + self.weight * cosines, 0), dtype=np.float32)

    def districts(self, people_each: int) -> np.ndarray:
        """A number per person, from the signs of their place, which a close circle mostly shares."""
        bits = int(np.log2(max(len(self.places) / people_each, 1)))
        return (self.places[:, :bits] > 0) @ (1 << np.arange(bits))


def _places(contacts: History, random: np.random.Generator) -> list[np.ndarray]:
    """Everyone's place after each of `STEPS`."""
    partners = contacts.sent + contacts.sent.T
    degrees = partners.sum(axis=1)[:, None]
    places, found = random.standard_normal((contacts.n_users, DIMENSIONS), np.float32), []
    for step in range(1, STEPS[-1] + 1):
        places = places + partners @ places / degrees.clip(min=1)
        places = (places - (degrees * places).sum(axis=0) / max(degrees.sum(), 1)) * (degrees > 0)
        if step in STEPS:
            found.append(ratio(places, np.linalg.norm(places, axis=1, keepdims=True)).astype(np.float32))
    return found

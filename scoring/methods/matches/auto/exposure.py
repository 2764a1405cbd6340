"""Keeps a few popular people from heading every list.

Someone who would be on more lists than their quota gets a price. It counts in full against them on some lists and
hardly at all on others, so they stay on the lists where they are most clearly the best choice.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from scoring.methods.arithmetic import ratio

FIRST_PAGE = 10
ROUNDS, TOLERANCE = 30, 1.15
SLACK = 1.5  # on an even share, as prices never settle if every quota must be met exactly
LEAST_PRICE, MOST_PRICE = 0.1, 50


@dataclass(frozen=True)
class Prices:
    price: np.ndarray
    turn: np.ndarray  # a random number from 0 to 1 per person

    @classmethod
    def find(
        cls, users: np.ndarray, shortlist: np.ndarray, scores: np.ndarray, spread: float, turn: np.ndarray
    ) -> Self:
        """Raise prices until each person's exposure is within `even share ^ spread * whole audience ^ (1 - spread)`."""
        n, listed = len(turn), shortlist >= 0
        sizes = listed.sum(axis=1)
        audience = np.bincount(shortlist[listed], minlength=n)
        even = np.bincount(shortlist[listed], np.repeat(ratio(FIRST_PAGE, sizes).clip(max=1), sizes), n)
        quota = (SLACK * even) ** spread * audience ** (1 - spread) + 1
        prices = cls(np.zeros(n, np.float32), turn)
        turns = prices.turns(users, shortlist)
        for _ in range(ROUNDS if spread else 0):
            shown = first_pages(shortlist, scores * np.exp(-prices.price[shortlist] * turns))
            excess = np.bincount(shown[shown >= 0], minlength=n) / quota
            if excess.max(initial=0) <= TOLERANCE:
                break
            # Prices only rise, as in an auction: letting them fall too makes them swing.
            raised = (prices.price + LEAST_PRICE) * excess.clip(1, 3) - LEAST_PRICE
            prices.price[:] = np.where(excess > 1, raised.clip(max=MOST_PRICE), prices.price)
        return prices

    def turns(self, users: np.ndarray, shortlist: np.ndarray) -> np.ndarray:
        """The share of a price that counts for each pair. It is the same both ways, so two people see each other."""
        sums = self.turn[users, None] + self.turn[shortlist]
        return sums - np.floor(sums)

    def applied(self, users: np.ndarray, shortlist: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return scores * np.exp(-self.price[shortlist] * self.turns(users, shortlist))


def best_places(scores: np.ndarray, top: int) -> np.ndarray:
    """The columns of each row's `top` highest scores, in no order."""
    if scores.shape[1] <= top:
        return np.broadcast_to(np.arange(scores.shape[1]), scores.shape)
    return np.argpartition(scores, -top, axis=1)[:, -top:]


def first_pages(values: np.ndarray, scores: np.ndarray) -> np.ndarray:
    return np.take_along_axis(values, best_places(scores, FIRST_PAGE), axis=1)


def effect(shortlist: np.ndarray, scores: np.ndarray, chances: np.ndarray | None) -> dict[str, float | None]:
    """What the first pages of these lists look like."""
    shown = first_pages(shortlist, scores)
    is_shown = shown >= 0
    exposure, rows = np.bincount(shown[is_shown], minlength=1), is_shown.sum()
    return {
        "lists": len(shortlist),
        "people_shown": int((exposure > 0).sum()),
        "busiest_share": float(exposure.max() / len(shortlist)),
        "mutual_chance": None if chances is None else float(ratio(first_pages(chances, scores)[is_shown].sum(), rows)),
    }

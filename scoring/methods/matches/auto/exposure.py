"""Keeps a few popular people from heading every list.

Someone who would be on more lists than their quota gets a price. It counts in full against them on some lists and
hardly at all on others, so they stay on the lists where they are most clearly the best choice.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from scoring.methods.arithmetic import ratio

FIRST_PAGE = 10
ROUNDS = 20
SLACK = 1.5  # on an even share, as prices never settle if every quota must be met exactly
LEAST_PRICE, MOST_PRICE = 0.05, 30


@dataclass(frozen=True)
class Prices:
    price: np.ndarray
    turn: np.ndarray  # a random number from 0 to 1 per person

    @classmethod
    def find(
        cls, users: np.ndarray, shortlist: np.ndarray, scores: np.ndarray, spread: float, turn: np.ndarray
    ) -> Self:
        """Scale prices until each person's exposure is within `even share ^ spread * whole audience ^ (1 - spread)`."""
        n, listed = len(turn), shortlist >= 0
        sizes = listed.sum(axis=1)
        audience = np.bincount(shortlist[listed], minlength=n)
        even = np.bincount(shortlist[listed], np.repeat(ratio(FIRST_PAGE, sizes).clip(max=1), sizes), n)
        quota = (SLACK * even) ** spread * audience ** (1 - spread) + 1
        prices = cls(np.zeros(n, np.float32), turn)
        turns = prices.turns(users, shortlist)
        for _ in range(ROUNDS if spread else 0):
            shown = first_pages(shortlist, scores * np.exp(-prices.price[shortlist] * turns))
            excess = (np.bincount(shown[shown >= 0], minlength=n) / quota).clip(0.5, 4)
            prices.price[:] = ((prices.price + LEAST_PRICE) * excess**0.6 - LEAST_PRICE).clip(0, MOST_PRICE)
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


def effect(prices: Prices, users: np.ndarray, shortlist: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    """What the first pages of these people's lists look like under these prices."""
    priced = prices.applied(users, shortlist, scores)
    shown = first_pages(shortlist, priced)
    exposure = np.bincount(shown[shown >= 0], minlength=1)
    return {
        "lists": len(users),
        "people_shown": int((exposure > 0).sum()),
        "busiest_share": float(exposure.max() / len(users)),
        "mutual_chance": float(ratio(first_pages(scores, priced)[shown >= 0].sum(), exposure.sum())),
    }

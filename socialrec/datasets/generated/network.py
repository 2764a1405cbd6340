"""Friendships in communities, with a planted closeness in each direction; follows; blocks."""

import numpy as np
import pandas as pd
from scipy.special import expit

from socialrec.datasets.generated.population import Population
from socialrec.datasets.generated.sampling import Pairs, Urns, distinct_pairs, weighted, without_loops

SHARE_WITHIN_COMMUNITY = 0.85


class Network:
    """`user`, `friend` and `closeness` have an entry per direction: all the pairs one way, then the other."""

    def __init__(self, people: Population) -> None:
        self.people = people
        rng, n = people.stream("friendships"), people.sizes.people
        sociability = np.sqrt(people.energy) * rng.lognormal(0, 0.4, n)
        communities = Urns(people.community, sociability, people.n_communities)

        def draw(size: int) -> Pairs:
            first = weighted(sociability, size, rng)
            near = rng.random(size) < SHARE_WITHIN_COMMUNITY
            second = np.where(near, communities.draw(people.community[first], rng), rng.integers(n, size=size))
            return without_loops(np.minimum(first, second), np.maximum(first, second))

        first, second = distinct_pairs(draw, people.sizes.friendships, rng)
        bond = rng.normal(-1.3, 1.1, len(first)) + 0.9 * (people.community[first] == people.community[second])
        self.user, self.friend = np.concatenate([first, second]), np.concatenate([second, first])
        self.closeness = expit(np.tile(bond, 2) + rng.normal(0, 0.4, len(self.user)))

    def friendships(self) -> pd.DataFrame:
        once = self.user < self.friend
        return self.people.named(user=self.user[once], friend=self.friend[once])

    def closeness_table(self) -> pd.DataFrame:
        return self.people.named(user=self.user, friend=self.friend).assign(closeness=self.closeness)

    def follows(self) -> pd.DataFrame:
        """Anyone follows the experts."""
        user, friend = self._one_way("follows", self.people.expertise, self.people.sizes.follows)
        return self.people.named(user=user, friend=friend)

    def blocks(self) -> pd.DataFrame:
        user, other = self._one_way("blocks", self.people.energy, self.people.sizes.blocks)
        return self.people.named(user=user, other=other)

    def _one_way(self, purpose: str, pull: np.ndarray, wanted: int) -> Pairs:
        rng = self.people.stream(purpose)
        return distinct_pairs(
            lambda size: without_loops(rng.integers(len(pull), size=size), weighted(pull, size, rng)), wanted, rng
        )

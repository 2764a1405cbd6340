"""Items with skewed popularity, and ratings that follow tastes which friends share."""

import numpy as np
import pandas as pd
from scipy import sparse

from socialrec.datasets.generated import writing
from socialrec.datasets.generated.network import Network
from socialrec.datasets.generated.population import Population
from socialrec.datasets.generated.sampling import (
    BATCH,
    DAY,
    Pairs,
    Urns,
    before_end,
    columns_by_weight,
    distinct_pairs,
    numbered,
    texts_at,
    weighted,
)

FACTORS = 5
STYLES_PER_CATEGORY = 3


class Catalogue:
    """An item belongs to a style within its category. People seek out the styles they like, and rate them higher."""

    def __init__(self, people: Population, network: Network) -> None:
        self.people = people
        rng, n_people, n_items = people.stream("catalogue"), people.sizes.people, people.sizes.items
        self.ids = numbered("t", n_items)
        self.categories = writing.item_categories()
        self.styles = rng.normal(size=(min(n_items, STYLES_PER_CATEGORY * len(self.categories)), FACTORS))
        self.style = rng.permutation(n_items) % len(self.styles)
        self.traits = (0.85 * self.styles[self.style] + rng.normal(0, 0.5, (n_items, FACTORS))).astype(np.float32)
        self.popularity = 1 / (rng.permutation(n_items) + 10) ** 0.9
        fame = np.log(self.popularity)
        self.quality = rng.normal(0, 0.4, n_items) + 0.15 * (fame - fame.mean())
        self.generosity = rng.normal(0, 0.35, n_people)

        own = rng.normal(size=(n_people, FACTORS))
        ties = sparse.csr_array((network.closeness, (network.user, network.friend)), shape=(n_people, n_people))
        from_friends = (ties @ own) / np.sqrt(1 + (ties * ties).sum(axis=1))[:, None]
        from_community = rng.normal(size=(people.n_communities, FACTORS))[people.community]
        self.tastes = (0.55 * own + 0.65 * from_friends + 0.55 * from_community).astype(np.float32)

    def expected_ratings(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """The rating of each pair of positions, before noise and rounding to whole stars from 1 to 5."""
        affinity = np.einsum("ij,ij->i", self.tastes[users], self.traits[items])
        return 2.9 + self.generosity[users] + self.quality[items] + 0.28 * affinity

    def items(self) -> pd.DataFrame:
        rng, n = self.people.stream("items"), len(self.ids)
        category = self.style % len(self.categories)
        owner = np.where(rng.random(n) < 0.05, rng.integers(self.people.sizes.people, size=n), -1)
        return pd.DataFrame(
            {
                "id": self.ids,
                "name": writing.item_names(category, rng),
                "category": texts_at(self.categories, category),
                "owner": texts_at(self.people.ids, owner),
                "hidden": rng.random(n) < 0.01,
            }
        )

    def ratings(self) -> pd.DataFrame:
        rng, people = self.people.stream("ratings"), self.people
        appetite = people.energy * rng.lognormal(0, 0.6, people.sizes.people)
        appetite[rng.random(len(appetite)) < 0.02] = 1e-6  # newcomers, who have yet to rate
        preference = np.exp(0.6 * self.tastes @ self.styles.T) + 0.1
        shelves = Urns(self.style, self.popularity, len(self.styles))

        def draw(size: int) -> Pairs:
            users = weighted(appetite, size, rng)
            return users, shelves.draw(columns_by_weight(preference, users, rng), rng)

        users, items = distinct_pairs(draw, people.sizes.ratings, rng)
        batches = [slice(start, start + BATCH) for start in range(0, len(users) + 1, BATCH)]
        return pd.concat([self._reviews(users[batch], items[batch], rng) for batch in batches], ignore_index=True)

    def _reviews(self, users: np.ndarray, items: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
        stars = np.rint(self.expected_ratings(users, items) + rng.normal(0, 0.55, len(users)))
        expertise = self.people.expertise[users]
        helpful = rng.poisson(1.5 * expertise).astype(np.int16)
        return self.people.named(user=users).assign(
            item=texts_at(self.ids, items),
            rating=np.clip(stars, 1, 5).astype(np.int8),
            time=before_end(self.people.days_a_member[users] * DAY * rng.random(len(users))),
            helpful_votes=helpful,
            total_votes=helpful + rng.poisson(0.8, len(users)).astype(np.int16),
        )

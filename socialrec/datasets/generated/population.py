"""The people: who they are, and the hidden traits from which the other tables follow."""

from zlib import crc32

import numpy as np
import pandas as pd

from socialrec.datasets.generated import writing
from socialrec.datasets.generated.sampling import DAY, before_end, columns_by_weight, numbered, texts_at
from socialrec.datasets.generated.sizes import Sizes

COMMUNITY_SIZE = 30
GENDERS = ["female", "male"]
CITIES = ["London", "Toronto", "Sydney", "Shanghai", "Chengdu", "Hangzhou"]  # three for each language
OCCUPATIONS = ["engineer", "teacher", "designer", "nurse", "accountant"]
HOBBIES = ["cooking", "cinema", "fashion", "running", "travel", "start-ups", "gardening"]  # one for each topic
PLAIN_ATTRIBUTES = {
    "education": ["school", "bachelor", "master", "doctorate"],
    "pets": ["cat", "dog", "none"],
    "rhythm": ["early bird", "night owl"],
}


class Population:
    """Each array has an entry per person."""

    def __init__(self, sizes: Sizes, seed: int) -> None:
        self.sizes, self.seed = sizes, seed
        rng, n = self.stream("population"), sizes.people
        self.ids = numbered("u", n)
        self.n_communities = max(2, n // COMMUNITY_SIZE)
        self.community = rng.permutation(n) % self.n_communities
        self.language = (self.community + (rng.random(n) < 0.15)) % len(writing.LANGUAGES)
        home_city = rng.integers(3, size=self.n_communities)[self.community]
        self.city = 3 * self.language + np.where(rng.random(n) < 0.7, home_city, rng.integers(3, size=n))
        self.gender = rng.permutation(n) % len(GENDERS)
        self.age = np.clip(rng.uniform(25, 42, self.n_communities)[self.community] + rng.normal(0, 5, n), 19, 70) // 1
        self.occupation = rng.integers(len(OCCUPATIONS), size=n)
        self.days_a_member = rng.uniform(200, 1500, n)
        self.energy = rng.lognormal(0, 0.6, n)
        self.expertise = rng.lognormal(0, 0.9, n)
        # The chance that something they do is a like out of habit. At 1, they only ever like.
        self.liking_habit = np.where(rng.random(n) < 0.04, 1, rng.beta(1, 3, n))
        shared_tastes = rng.dirichlet(np.ones(len(writing.TOPICS)), self.n_communities)[self.community]
        self.topic_tastes = 0.25 * shared_tastes + 0.75 * rng.dirichlet(np.full(len(writing.TOPICS), 0.4), n)
        self.favourite_topic = self.topic_tastes.argmax(axis=1)

    def stream(self, purpose: str) -> np.random.Generator:
        """Random numbers of their own for each purpose, so that no table depends on which others were made."""
        return np.random.default_rng([self.seed, crc32(purpose.encode())])

    def named(self, **positions: np.ndarray) -> pd.DataFrame:
        """A frame with a column of ids for each array of positions."""
        return pd.DataFrame({column: texts_at(self.ids, people) for column, people in positions.items()})

    def users(self) -> pd.DataFrame:
        rng, n = self.stream("users"), self.sizes.people
        columns = {
            "id": self.ids,
            "name": writing.names(self.language, self.gender, rng),
            "active": rng.random(n) > 0.01,
            "joined": before_end(self.days_a_member * DAY),
            "fans": rng.poisson(3 * self.expertise),
            "elite_years": rng.binomial((self.days_a_member // 365).astype(int), self.expertise / (self.expertise + 6)),
            "compliments": rng.poisson(2 * self.expertise * self.energy),
        }
        return pd.DataFrame(columns | self._profiles(rng))

    def _profiles(self, rng: np.random.Generator) -> dict[str, pd.Series]:
        n = self.sizes.people
        second_hobby = columns_by_weight(self.topic_tastes, np.arange(n), rng)
        second_hobby[second_hobby == self.favourite_topic] = -1
        profiles = {
            "gender": texts_at(GENDERS, self.gender),
            "age": pd.Series(self.age.astype(int)),
            "occupation": texts_at(OCCUPATIONS, self.occupation),
            "city": texts_at(CITIES, self.city),
            "hobbies": texts_at(HOBBIES, self.favourite_topic) + texts_at([f"|{h}" for h in HOBBIES], second_hobby),
        }
        noise = {f"trait_{number}": list("abcdef"[: 2 + number % 5]) for number in range(1, self.sizes.attributes)}
        for name, values in list((PLAIN_ATTRIBUTES | noise).items())[: max(0, self.sizes.attributes - len(profiles))]:
            profiles[name] = texts_at(values, np.where(rng.random(n) < 0.05, -1, rng.integers(len(values), size=n)))
        return dict(list(profiles.items())[: self.sizes.attributes])

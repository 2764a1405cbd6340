"""What some of the ratings say about each person and each item."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from scoring.methods.arithmetic import with_values
from scoring.methods.items.auto.factors import ITEM_BIAS, USER_BIAS, Sides, variational
from scoring.methods.items.auto.linear import brevity, leading_vectors, reserve, scaled, sizes, unit
from scoring.methods.items.feedback import Feedback

TASTES, PLACES, MOST_CATEGORIES = 16, 24, 30
# Ratings are counted in so many equal bands of the scale.
BANDS = 5


@dataclass(frozen=True)
class Background:
    """What is known without the value of any rating."""

    links: sparse.csr_array
    degrees: np.ndarray  # per person: the logarithms of their links out and in
    tastes: np.ndarray  # per person: where their items lie among the singular vectors
    places: np.ndarray  # the same of their links
    categories: np.ndarray  # items by the largest categories

    @classmethod
    def of(cls, feedback: Feedback, friends: sparse.csr_array, random: np.random.Generator) -> Self:
        def embedded(matrix: sparse.csr_array, count: int) -> np.ndarray:
            directions, strengths = leading_vectors(matrix, count, random)
            return unit(matrix @ directions / (strengths + 1e-3))

        has, links = feedback.matrix(np.ones(feedback.grades.nnz, np.float32)), (friends + friends.T).astype(bool)
        weighted = scaled(has, brevity(has), (feedback.popularity + 5) ** -0.25)
        members = feedback.categories.members
        largest = np.argsort(-sizes(members), kind="stable")[:MOST_CATEGORIES]
        return cls(
            links=links,
            degrees=np.log1p(np.column_stack([sizes(friends), sizes(friends.T.tocsr())])),
            tastes=embedded(weighted[:, np.flatnonzero(feedback.popularity > 3)], TASTES),
            places=embedded(scaled(links, reserve(links), reserve(links)), PLACES),
            categories=members[largest].T.astype(np.float32).toarray(),
        )


class Known(NamedTuple):
    """The ratings that a model may see."""

    grades: sparse.csr_array
    standard: sparse.csr_array  # the same, with mean 0 and variance 1

    def matrix(self, values: np.ndarray) -> sparse.csr_array:
        return with_values(self.grades, values.astype(np.float32, copy=False))

    def centred_sums(self, values: np.ndarray) -> Sides:
        """Of each person's and each item's values, less the mean of all."""
        centred = self.matrix(values - np.float32(values.mean()))
        return Sides(centred.sum(axis=1), centred.sum(axis=0))

    def counts(self, background: Background) -> Sides:
        """The plainest traits. An item's include the means of its raters'."""
        rated = self.matrix(np.ones(self.grades.nnz, np.float32))
        activity, popularity = sizes(rated)[:, None], rated.sum(axis=0)[:, None]
        users = np.hstack([np.log1p(activity), background.degrees, rated @ np.log1p(popularity) / (activity + 0.01)])
        return Sides(users, np.hstack([np.log1p(popularity), popularity == 0, rated.T @ users / (popularity + 0.01)]))


@dataclass(frozen=True)
class Portraits:
    """Each array has a row per person or item, and a last one for a stranger."""

    user_facts: np.ndarray
    item_facts: np.ndarray
    # Stretches of these are multiplied: the factors, then what predicts the factors' errors.
    user_vectors: np.ndarray
    item_vectors: np.ndarray
    stretches: np.ndarray  # products by columns: which columns belong to which

    @classmethod
    def fit(cls, known: Known, background: Background, threads: int, random: np.random.Generator) -> Self:
        rated, counts = known.matrix(np.ones(known.grades.nnz, np.float32)), known.counts(background)
        activity, popularity = sizes(rated)[:, None], rated.sum(axis=0)[:, None]
        audiences = rated.T @ background.tastes / (popularity + 1)
        traits = Sides(
            np.hstack([counts.users, background.tastes, rated @ background.categories / (activity + 1)]),
            np.hstack([counts.items, background.categories]),
        )
        factors = variational(known.standard, traits, threads, random)
        errors = known.matrix(known.standard.data - _fitted(rated, factors))
        pairs = [
            factors,
            # What people of this taste, or in this part of the network, saw in the item that the factors missed.
            *((side, errors.T @ side / (popularity + 10)) for side in (background.tastes, background.places)),
            (errors @ audiences / (activity + 20), audiences),
        ]
        leniency, quality = factors.users[:, [USER_BIAS]], factors.items[:, [ITEM_BIAS]]
        pickiness = rated @ quality / (activity + 3)
        band = np.rint(known.grades.data * (BANDS - 1)).astype(np.int8)
        habits = [*(known.centred_sums(band == each) for each in range(BANDS)), known.centred_sums(errors.data**2)]
        user_sums = np.column_stack([habit.users for habit in habits])
        item_sums = np.column_stack([rated.T @ np.hstack([leniency, pickiness]), *(habit.items for habit in habits)])
        circle_leniency = background.links @ leniency / (sizes(background.links)[:, None] + 3)
        widths = [users.shape[1] for users, _ in pairs]
        return cls(
            user_facts=with_stranger(leniency, pickiness, circle_leniency, counts.users, user_sums / (activity + 4)),
            item_facts=with_stranger(quality, counts.items, item_sums / (popularity + 2)),
            user_vectors=with_stranger(*(users for users, _ in pairs)),
            item_vectors=with_stranger(*(items for _, items in pairs)),
            stretches=np.repeat(np.eye(len(pairs), dtype=np.float32), widths, axis=1),
        )

    def features(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """For (groups, members) of pairs: (groups, features, members). The first is the factor model's prediction."""
        products = (self.user_vectors.take(users, axis=0) * self.item_vectors.take(items, axis=0)) @ self.stretches.T
        parts = [products, self.user_facts.take(users, axis=0), self.item_facts.take(items, axis=0)]
        return np.concatenate(parts, axis=2).swapaxes(1, 2)


def with_stranger(*columns: np.ndarray) -> np.ndarray:
    """The columns side by side, and their means as a last row."""
    rows = np.empty((len(columns[0]) + 1, sum(part.shape[1] for part in columns)), np.float32)
    np.concatenate(columns, axis=1, out=rows[:-1])
    rows[-1] = np.einsum("rc->c", rows[:-1]) / len(columns[0])
    return rows


def _fitted(rated: sparse.csr_array, factors: Sides) -> np.ndarray:
    """The prediction for each entry. Factor by factor, so that no array of ratings by factors is held."""
    counts, total = np.diff(rated.indptr), np.zeros(rated.nnz, np.float32)
    for users, items in zip(factors.users.T, factors.items.T.copy(), strict=True):
        total += np.repeat(users, counts) * items[rated.indices]
    return total

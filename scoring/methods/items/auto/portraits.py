"""What some of the ratings say about each person and each item."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from scoring.methods.items.auto.factors import ITEM_BIAS, USER_BIAS, factorise
from scoring.methods.items.auto.linear import leading_vectors, scaled, sizes, unit
from scoring.methods.items.feedback import Feedback

DIMENSIONS, MOST_CATEGORIES = 12, 30
TOP, LOW = 0.9, 0.3  # grades


@dataclass(frozen=True)
class Background:
    """What is known without the value of any rating."""

    links: sparse.csr_array
    degrees: np.ndarray  # per person: the logarithms of their links out and in
    tastes: np.ndarray  # per person: where their items lie among the singular vectors
    categories: np.ndarray  # items by the largest categories

    @classmethod
    def of(cls, feedback: Feedback, friends: sparse.csr_array, random: np.random.Generator) -> Self:
        has = feedback.matrix(np.ones(feedback.grades.nnz, np.float32))
        weighted = scaled(has, (sizes(has) + 10) ** -0.5, (feedback.popularity + 5) ** -0.25)
        weighted = weighted[:, np.flatnonzero(feedback.popularity > 3)]
        members = feedback.categories.members
        largest = np.argsort(-sizes(members), kind="stable")[:MOST_CATEGORIES]
        return cls(
            links=(friends + friends.T).astype(bool),
            degrees=np.log1p(np.column_stack([sizes(friends), sizes(friends.T.tocsr())])),
            tastes=unit(weighted @ leading_vectors(weighted, DIMENSIONS, random)[0]),
            categories=members[largest].T.astype(np.float32).toarray(),
        )


@dataclass(frozen=True)
class Portraits:
    """A row for each person and each item, and a last one for a stranger. Each starts with the factors."""

    users: np.ndarray
    items: np.ndarray
    factors: int

    @classmethod
    def fit(
        cls, grades: sparse.csr_array, standard: np.ndarray, background: Background, threads: int, seed: int
    ) -> Self:
        """`standard` lies beside `grades.data`, with mean 0 and variance 1."""

        def matrix(values: np.ndarray) -> sparse.csr_array:
            return sparse.csr_array((values.astype(np.float32), grades.indices, grades.indptr), grades.shape)

        ratings, rated = matrix(standard), matrix(np.ones(grades.nnz))
        activity, popularity = sizes(rated)[:, None], rated.sum(axis=0)[:, None]
        user_counts = np.hstack(
            [np.log1p(activity), background.degrees, rated @ np.log1p(popularity) / (activity + 0.01)]
        )
        item_counts = np.hstack([np.log1p(popularity), popularity == 0, rated.T @ user_counts / (popularity + 0.01)])
        people, things = factorise(
            ratings,
            np.hstack([user_counts, background.tastes, rated @ background.categories / (activity + 1)]),
            np.hstack([item_counts, rated.T @ background.tastes / (popularity + 1), background.categories]),
            threads,
            seed,
        )
        leniency, quality = people[:, [USER_BIAS]], things[:, [ITEM_BIAS]]
        extremes = (matrix(share - share.mean(dtype=np.float32)) for share in (grades.data > TOP, grades.data < LOW))
        views = [ratings, *extremes]
        user_sums = np.column_stack([rated @ quality, *(view.sum(axis=1) for view in views)])
        item_sums = np.column_stack([rated.T @ leniency, *(view.sum(axis=0) for view in views)])
        circle_leniency = background.links @ leniency / (sizes(background.links)[:, None] + 3)
        return cls(
            users=_with_stranger(people, leniency, user_counts, user_sums / (activity + 3), circle_leniency),
            items=_with_stranger(things, quality, item_counts, item_sums / (popularity + 3)),
            factors=people.shape[1],
        )

    def features(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """For (groups, members) of pairs: (groups, features, members). The first is the factor model's prediction."""
        one, other = self.users.take(users, axis=0), self.items.take(items, axis=0)
        predicted = np.einsum("gmf,gmf->gm", one[..., : self.factors], other[..., : self.factors])
        parts = [predicted[..., None], one[..., self.factors :], other[..., self.factors :]]
        return np.concatenate(parts, axis=2).swapaxes(1, 2)


def _with_stranger(*columns: np.ndarray) -> np.ndarray:
    rows = np.hstack(columns, dtype=np.float32)
    return np.vstack([rows, rows.mean(axis=0, dtype=float)], dtype=np.float32)

"""How alike two people's posts are."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from scoring.methods.arithmetic import ratio, rows_of
from scoring.methods.community import Community
from scoring.methods.fields.placement import NEGATIVE, Placement
from scoring.methods.stored_names import stored
from scoring.methods.ties.network import row_products
from scoring.methods.ties.regions import Region


@stored("ties.subjects")
@dataclass(frozen=True)
class Subjects:
    """The part of each person's posts that is in each field. A post in several fields is shared among them."""

    shares: np.ndarray  # (fields, people)

    @classmethod
    def of(cls, data: Community, fields: Placement | None) -> Self:
        if fields is None:
            return cls(np.zeros((0, data.n_users)))
        inside, authors = fields.regions[: len(data.posts)] != NEGATIVE, _authorship(data)
        parts = ratio(inside, inside.sum(axis=1, keepdims=True))
        return cls(np.ascontiguousarray(ratio((authors @ parts).T, authors.sum(axis=1))))

    @cached_property
    def has_any(self) -> np.ndarray:
        """By person."""
        return self.shares.sum(axis=0) > 0

    def overlap(self, users: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Histogram intersection, `sum over fields of the smaller share`. Posts in no field have nothing in common."""
        smaller = (np.minimum(share.take(users), share.take(others)) for share in self.shares)
        return sum(smaller, np.zeros(len(users))).clip(max=1)


@stored("ties.field_shares")
@dataclass(frozen=True)
class FieldShares:
    """Eq. 20-21 of the tie-strength paper: `SimF = largest Dis - Dis`, with `Dis = sum of gamma * euclid(shares)`.

    A share is the part of a person's posts that lies in one region of one field.
    """

    shares: np.ndarray  # (regions, fields, people)
    gammas: list[float]
    subjects: Subjects
    ceiling: float = 0  # the largest `Dis` between friends who both post

    @classmethod
    def of(cls, data: Community, regions: list[Region], friends: sparse.csr_array, fields: Placement | None) -> Self:
        authors = _authorship(data)
        posts = authors.sum(axis=1)
        shares = [ratio((authors @ region.members[: len(data.posts)]).toarray().T, posts) for region in regions]
        found = cls(np.array(shares), [region.weight for region in regions], Subjects.of(data, fields))
        users, others = rows_of(friends), friends.indices
        distances = found._distances(users, others)[(posts[users] > 0) & (posts[others] > 0)]
        return replace(found, ceiling=float(distances.max(initial=0)))

    def between(self, users: np.ndarray, others: np.ndarray) -> np.ndarray:
        """0 if either person has no post in any field, and never negative."""
        similarity = np.maximum(0, self.ceiling - self._distances(users, others))
        return similarity * (self.subjects.has_any[users] & self.subjects.has_any[others])

    def overlap(self, users: np.ndarray, others: np.ndarray) -> np.ndarray:
        return self.subjects.overlap(users, others)

    def _distances(self, users: np.ndarray, others: np.ndarray) -> np.ndarray:
        distances, users, others = np.zeros(len(users)), users.astype(np.intp), others.astype(np.intp)
        for gamma, fields in zip(self.gammas, self.shares, strict=True):
            distances += gamma * np.sqrt(sum((share.take(users) - share.take(others)) ** 2 for share in fields))
        return distances


@stored("ties.post_words")
@dataclass(frozen=True)
class PostWords:
    """The cosine of the words that two people have posted."""

    terms: sparse.csr_array  # people by words, in rows of unit length
    ceiling: float = 1

    def between(self, users: np.ndarray, others: np.ndarray) -> np.ndarray:
        return row_products(self.terms, users, others)

    overlap = between


Similarity = FieldShares | PostWords


def _authorship(data: Community) -> sparse.csr_array:
    """People by posts, 1 where the person wrote the post."""
    posts = len(data.posts)
    return sparse.csr_array((np.ones(posts), (data.posts["user"], np.arange(posts))), shape=(data.n_users, posts))

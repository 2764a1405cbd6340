"""How alike two people's posts are."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from scoring.methods.arithmetic import ratio, rows_of
from scoring.methods.community import Community
from scoring.methods.ties.network import row_products
from scoring.methods.ties.regions import Region


@dataclass(frozen=True)
class FieldShares:
    """Eq. 20-21 of the tie-strength paper: `SimF = largest Dis - Dis`, with `Dis = sum of gamma * euclid(shares)`.

    A share is the part of a person's posts that lies in one region of one field.
    """

    shares: np.ndarray  # (regions, fields, people)
    gammas: list[float]
    has_posts: np.ndarray
    ceiling: float = 0  # the largest `Dis` between friends who both post

    @classmethod
    def of(cls, data: Community, regions: list[Region], friends: sparse.csr_array) -> Self:
        authors = _authorship(data)
        posts = authors.sum(axis=1)
        shares = [ratio((authors @ region.members[: len(data.posts)]).toarray().T, posts) for region in regions]
        found = cls(np.array(shares), [region.weight for region in regions], posts > 0)
        users, others = rows_of(friends), friends.indices
        distances = found._distances(users, others)[found.has_posts[users] & found.has_posts[others]]
        return replace(found, ceiling=float(distances.max(initial=0)))

    def between(self, users: np.ndarray, others: np.ndarray) -> np.ndarray:
        """0 if either person has no posts, and never negative."""
        similarity = np.maximum(0, self.ceiling - self._distances(users, others))
        return similarity * (self.has_posts[users] & self.has_posts[others])

    def _distances(self, users: np.ndarray, others: np.ndarray) -> np.ndarray:
        distances, users, others = np.zeros(len(users)), users.astype(np.intp), others.astype(np.intp)
        for gamma, fields in zip(self.gammas, self.shares, strict=True):
            distances += gamma * np.sqrt(sum((share.take(users) - share.take(others)) ** 2 for share in fields))
        return distances


@dataclass(frozen=True)
class PostWords:
    """The cosine of the words that two people have posted."""

    terms: sparse.csr_array  # people by words, in rows of unit length
    ceiling: float = 1

    def between(self, users: np.ndarray, others: np.ndarray) -> np.ndarray:
        return row_products(self.terms, users, others)


Similarity = FieldShares | PostWords


def _authorship(data: Community) -> sparse.csr_array:
    """People by posts, 1 where the person wrote the post."""
    posts = len(data.posts)
    return sparse.csr_array((np.ones(posts), (data.posts["user"], np.arange(posts))), shape=(data.n_users, posts))

"""Who has which item, and what they thought of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from scoring.methods.arithmetic import ratio, rows_of, with_values
from scoring.methods.categories import Categories
from scoring.methods.community import Community

LOWEST_QUARTER = 0.25
MOST_STARS = 11  # distinct values, as from 0 to 10
MIDDLE = 0.5


@dataclass(frozen=True)
class Scale:
    """The range of the ratings. The methods work on grades, from 0 to 1, so that no constant depends on it."""

    low: float
    high: float
    lowest_shown: float = LOWEST_QUARTER  # an item predicted below this grade is never recommended

    @classmethod
    def of(cls, ratings: np.ndarray) -> Self:
        """Counts, such as plays, have no bad end: a few large ones put nearly all the others in the lowest quarter."""
        low, high = float(np.nanmin(ratings)), float(np.nanmax(ratings))
        quarter = low + LOWEST_QUARTER * (high - low)
        mostly_low = np.count_nonzero(ratings < quarter) > np.count_nonzero(ratings >= quarter)
        are_counts = mostly_low and len(np.unique(ratings[~np.isnan(ratings)])) > MOST_STARS
        return cls(low, high, -np.inf if are_counts else LOWEST_QUARTER)

    def grade(self, ratings: np.ndarray) -> np.ndarray:
        """On a scale of one value, that value is the top."""
        return 1 - (self.high - ratings) / (self.high - self.low or 1)

    def rating(self, grades: np.ndarray) -> np.ndarray:
        return np.clip(self.low + grades.astype(float) * (self.high - self.low), self.low, self.high)


@dataclass(frozen=True)
class Feedback:
    scale: Scale | None  # None if no row has a rating
    grades: sparse.csr_array  # people by items; NaN for a play or a purchase
    liked: np.ndarray  # beside `grades.data`
    # Liked, and not below the middle of the scale. A reason must not call someone's only rating, of one star, a like.
    praised: np.ndarray
    raters: sparse.csr_array  # items by people: whether they praised it
    owner: np.ndarray  # per item, or -1
    hidden: np.ndarray
    categories: Categories

    @classmethod
    def of(cls, data: Community) -> Self:
        user, item, rating = (data.ratings[name].to_numpy() for name in ("user", "item", "rating"))
        scale = None if np.isnan(rating).all() else Scale.of(rating)
        grades = scale.grade(rating) if scale else rating
        liked = is_liked(user, grades)
        praised = liked & ~(grades < MIDDLE)
        starts = np.searchsorted(user, np.arange(data.n_users + 1)).astype(np.int32)
        cells, shape = (item.astype(np.int32), starts), (data.n_users, data.n_items)
        return cls(
            scale=scale,
            grades=sparse.csr_array((grades.astype(np.float32), *cells), shape),
            liked=liked,
            praised=praised,
            raters=sparse.csr_array((praised, *cells), shape).T.tocsr(),
            owner=data.items["owner"].to_numpy(copy=True),
            hidden=data.items["hidden"].to_numpy(copy=True),
            categories=Categories.of(data.items["category"]),
        )

    @property
    def users(self) -> np.ndarray:
        """The author of each entry of `grades`."""
        return rows_of(self.grades)

    @cached_property
    def popularity(self) -> np.ndarray:
        """How many people have each item."""
        return np.diff(self.raters.indptr)

    @cached_property
    def by_popularity(self) -> np.ndarray:
        return np.argsort(-self.popularity, kind="stable").astype(np.int32)

    @cached_property
    def popularity_rank(self) -> np.ndarray:
        """Each item's place in `by_popularity`."""
        return np.argsort(self.by_popularity)

    @cached_property
    def praise(self) -> sparse.csr_array:
        return self.matrix(self.praised)

    @cached_property
    def entry_numbers(self) -> sparse.csr_array:
        """The entries of `grades`, counted from 1, so that a look-up of 0 means that there is none."""
        return self.matrix(np.arange(1, len(self.liked) + 1, dtype=np.int32))

    def matrix(self, values: np.ndarray) -> sparse.csr_array:
        """People by items, with these values in place of the grades."""
        return with_values(self.grades, values)


def is_liked(users: np.ndarray, ratings: np.ndarray) -> np.ndarray:
    """A rating at or above its author's mean, or a row with no rating.

    >>> is_liked(np.array([0, 0, 0, 1]), np.array([2, 4, np.nan, 1]))
    array([False,  True,  True,  True])
    """
    rated = ~np.isnan(ratings)
    means = ratio(np.bincount(users, np.where(rated, ratings, 0)), np.bincount(users, rated))
    # The mean of equal numbers can round to just above them.
    return ~(ratings < (means - 1e-9 * np.abs(means))[users])

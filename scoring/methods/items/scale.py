"""The one rule for what the numbers in the `rating` column mean. It needs only numpy, so any request can ask it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np

from scoring.methods.stored_names import stored

# The fields of `RatingParams`.
STATED = ("rating_kind", "lowest_rating", "highest_rating", "no_rating")

# The thresholds below are rules of thumb, not fitted values. `tests/items/test_scale_rule.py` has their cases.
# The bulk is this share of the ratings, those nearest to 0. Beyond it, the scale ends where a value doubles the last.
BULK = 0.8
# Values from 1 to here are never outliers: a few one-star ratings among thousands of five are meant as they stand.
STARS = 5
USUAL_TOPS = (5, 10, 100)
FINE_TOPS = (1, 100)
# A scale of steps has at most so many, as from 0 to 10 by halves. Each holds this share of the ratings or more.
MOST_STEPS, RARE = 21, 0.005
NAMED_OUTLIERS = 5


@stored("items.scale")
@dataclass(frozen=True)
class Scale:
    """Methods work on normalised ratings, from 0 at `low` to 1 at `high`, so that no constant depends on the scale.

    >>> scale = Scale.of(np.array([5, 4, 1, 4, 5, 3, 55]), {})
    >>> scale.kind, scale.low, scale.high
    ('ratings', 1.0, 5.0)
    >>> Scale.of(np.array([1, 2, 1, 1, 24]), {}).kind
    'counts'
    """

    # Counts, such as plays or quantities, say that someone has an item, and not what they thought of it.
    kind: Literal["ratings", "counts", "none"]
    low: float
    high: float
    middle: float  # a value below it is a dislike
    # Beyond these lie the outliers. They leave room for a rating that comes after the scale was guessed.
    least: float
    most: float
    no_rating: float | None = None
    is_stated: bool = False

    @classmethod
    def of(cls, ratings: np.ndarray, stated: Mapping[str, Any], counts: np.ndarray | None = None) -> Self:
        """From the column, with NaN for a blank, and from whichever of `STATED` the manager has given.

        With `counts`, each value stands for so many rows.
        """
        kind, low, high, no_rating = map(stated.get, STATED)
        values, counts = _distinct(ratings, counts)
        may_guess_zero = no_rating is None and not kind and (low is None or low > 0)
        if may_guess_zero and _zero_is_no_rating(values, counts):
            no_rating = 0.0
        rated = values != no_rating
        values, counts = values[rated], counts[rated]
        if low is not None and high is not None:
            has_ratings = ((low <= values) & (values <= high)).any()
            middle = (low + high) / 2
            return cls("ratings" if has_ratings else "none", low, high, middle, low, high, no_rating, is_stated=True)
        # A lone 0 beside blanks is a no beside yeses, and nothing to predict ratings from.
        if not len(values) or (values.tolist() == [0] and np.isnan(ratings).any()):
            return cls("none", 1, STARS, (1 + STARS) / 2, 1, STARS, no_rating)
        inside = _without_outliers(values, counts)
        outliers, values, counts = values[~inside], values[inside], counts[inside]
        low, high = float(values[0]), float(values[-1])
        limits = _limits(low, high, outliers)
        if kind == "counts" or (not kind and _are_counts(values, counts)):
            # Only a count of 0 or less, among others, speaks against an item.
            return cls("counts", low, high, 1e-9 if high > 0 else 0, *limits, no_rating, is_stated=bool(kind))
        return cls("ratings", low, high, _middle(low, high), *limits, no_rating)

    @property
    def has_values(self) -> bool:
        return self.kind != "none"

    def known(self, ratings: np.ndarray) -> np.ndarray:
        """The ratings, with NaN for "no rating" and for outliers. A very large count stands as the scale's highest."""
        if self.kind == "counts":
            ratings = np.where(ratings == self.no_rating, np.nan, ratings)
            return ratings.clip(self.low, self.high)
        return np.where(self.is_explicit(ratings), ratings, np.nan)

    def is_explicit(self, ratings: np.ndarray) -> np.ndarray:
        """Whether each value is its author's stated opinion."""
        return (self.kind == "ratings") & (self.least <= ratings) & (ratings <= self.most) & (ratings != self.no_rating)

    def is_dislike(self, ratings: np.ndarray) -> np.ndarray:
        return (ratings < self.middle) & (ratings != self.no_rating)

    def is_like(self, ratings: np.ndarray, means: np.ndarray) -> np.ndarray:
        """`means` are those of the authors' explicit ratings. A play or a purchase is an implicit like."""
        # The mean of equal numbers can round to just above them.
        is_below_mean = self.is_explicit(ratings) & (ratings < means - 1e-9 * np.abs(means))
        return ~is_below_mean & ~self.is_dislike(ratings)

    def is_outlier(self, ratings: np.ndarray) -> np.ndarray:
        is_outside = (ratings < self.least) | (ratings > self.most)
        return is_outside & (ratings != self.no_rating) & (self.kind != "counts")

    def normalise(self, ratings: np.ndarray) -> np.ndarray:
        """On a scale of one value, that value is the top."""
        return 1 - (self.high - ratings) / (self.high - self.low or 1)

    def denormalise(self, normalised: np.ndarray) -> np.ndarray:
        return np.clip(self.low + normalised.astype(float) * (self.high - self.low), self.low, self.high)

    def describe(self) -> str:
        if self.kind == "counts":
            return "The ratings are read as counts, such as plays or quantities: a low one is no dislike."
        if self.kind == "ratings" or self.is_stated:
            return f"The ratings are read on a scale from {self.low:.12g} to {self.high:.12g}."
        return "No row has a rating, so each is read as a play or a purchase."

    def notes(self, ratings: np.ndarray, counts: np.ndarray | None = None) -> list[str]:
        """What a manager should know of how these ratings are read. Nothing, for plain stars."""
        notes, (values, counts) = [], _distinct(ratings, counts)
        if self.kind == "counts" and not self.is_stated:
            notes.append(self.describe())
        if unrated := counts[values == self.no_rating].sum():
            notes.append(f"{self.no_rating:.12g} is read as “no rating” ({_rows(unrated)}).")
        outliers = self.is_outlier(values)
        if outliers.any() and (self.has_values or self.is_stated):
            values = values[outliers]
            named = ", ".join(f"{value:.12g}" for value in values[:NAMED_OUTLIERS])
            more = " and others" if len(values) > NAMED_OUTLIERS else ""
            notes.append(
                f"Outside the scale of {self.low:.12g} to {self.high:.12g}, and so not used as a rating:"
                f" {named}{more} ({_rows(counts[outliers].sum())})."
            )
        return notes


def _distinct(ratings: np.ndarray, counts: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """The values in ascending order, and how many rows have each."""
    rated = ~np.isnan(ratings)
    if counts is None:
        return np.unique(ratings[rated].astype(float), return_counts=True)
    values, places = np.unique(ratings[rated].astype(float), return_inverse=True)
    return values, np.bincount(places, counts[rated]).astype(int)


def _zero_is_no_rating(values: np.ndarray, counts: np.ndarray) -> bool:
    """Most rows are 0, while the others lean to the top, as real ratings do and counts do not."""
    if len(values) < 3 or values[0] != 0 or 2 * counts[0] <= counts.sum():
        return False
    inside = _without_outliers(values[1:], counts[1:])
    values, counts = values[1:][inside], counts[1:][inside]
    return len(values) > 1 and _quantile(values, counts, 0.5) > values[-1] / 2


def _without_outliers(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Which of the distinct values, in ascending order, belong to the scale."""
    order = np.argsort(np.abs(values), kind="stable")
    order = order[values[order] != 0]
    if not len(order):
        return np.ones(len(values), bool)
    sizes = np.abs(values[order])
    beyond = sizes[1:] > max(_quantile(sizes, counts[order], BULK), STARS)
    after_gap = sizes[1:][beyond & (sizes[1:] >= 2 * sizes[:-1])]
    inside = np.abs(values) < after_gap.min(initial=np.inf)

    # A scale of steps also ends at the last step that is in real use.
    is_step = inside & (counts >= RARE * counts.sum())
    steps = values[is_step]
    if 0 < len(steps) <= MOST_STEPS and counts[is_step].sum() >= (1 - 4 * RARE) * counts[inside].sum():
        bottom = min(steps[0], 1 if steps[-1] > 1 else -1)
        inside &= (bottom <= values) & (values <= max(steps[-1], STARS))

    # A finer scale, of shares or percentages, ends at its top if the ratings lean that way and hardly any pass it.
    for top in FINE_TOPS:
        within = values <= top
        is_fine = within.sum() > MOST_STEPS and counts[~within].sum() < RARE * counts.sum()
        if is_fine and _quantile(values, counts, 0.5) > top / 2:
            inside &= within
    return inside


def _are_counts(values: np.ndarray, counts: np.ndarray) -> bool:
    """Counts pile up at the bottom and thin out above. Ratings use their top, however harsh the raters."""
    low, high = values[0], values[-1]
    if low < 0:
        # A few negative quantities are returns. A scale with a negative side is as long there as on the other.
        bought = values > 0
        is_mostly_bought = counts[bought].sum() >= BULK * counts.sum()
        return is_mostly_bought and high != -low and bought.sum() > 2 and _are_counts(values[bought], counts[bought])
    if values.tolist() == [0, 1]:
        return False
    if low == high:
        return high <= 1
    if high > USUAL_TOPS[-1] and len(values) > MOST_STEPS:
        return True
    (bottom, middle, top), _ = np.histogram((values - low) / (high - low), 3, weights=counts)
    # Stars that happen to be 3 or more also pile up at their lowest.
    starts_low = low <= 1 or low < high / STARS
    return starts_low and bottom >= middle + top and (high not in USUAL_TOPS or top <= middle)


def _limits(low: float, high: float, outliers: np.ndarray) -> tuple[float, float]:
    """Up to just short of twice the scale's ends, or of the nearest outliers."""
    below = outliers[outliers < low].max(initial=min(2 * low, -1))
    above = outliers[outliers > high].min(initial=max(2 * high, STARS + 1))
    # Wide enough to tell in SQL, which may read the last digit of a number differently.
    margin = 1e-6
    return min(low, float(below) + margin), max(high, float(above) - margin)


def _middle(low: float, high: float) -> float:
    """Stars start at 1 even if nobody has given so few, and a single value up to 5 is taken as out of 5."""
    if low == high and 1 < high <= STARS:
        return (1 + STARS) / 2
    return ((min(low, 1) if high <= 2 * STARS else low) + high) / 2


def _quantile(values: np.ndarray, counts: np.ndarray, share: float) -> float:
    return float(np.quantile(values, share, weights=counts, method="inverted_cdf"))


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"

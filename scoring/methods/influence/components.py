"""The terms of influence (Eq. 1) and activity (Eq. 2), before any weight or scale.

Source: "An Information Recommendation Technique Based on Influence and Activeness of Users in Social Networks".
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from scoring.methods.arithmetic import days_before, latest, ratio
from scoring.methods.community import Community
from scoring.methods.items.scale import Scale

DECAY_PER_DAY = 0.05  # of a review's weight. The influence paper's


@dataclass(frozen=True)
class Reviews:
    """One entry per review up to "now", by ascending user. Undated reviews have an age of NaN."""

    user: np.ndarray
    item: np.ndarray
    rating: np.ndarray  # NaN for none, and for an outlier
    is_favourable: np.ndarray  # not a dislike
    helpful_votes: np.ndarray
    total_votes: np.ndarray
    age: np.ndarray  # days before now

    @classmethod
    def of(cls, data: Community, scale: Scale, now: pd.Timestamp) -> Self:
        """Every review. One that is dated after `now` counts as undated."""
        columns = {name: data.ratings[name].to_numpy() for name in ("user", "item", "helpful_votes", "total_votes")}
        rating, age = data.ratings["rating"].to_numpy(), days_before(now, data.ratings["time"])
        age = np.where(age < 0, np.nan, age)
        return cls(**columns, rating=scale.known(rating), is_favourable=~scale.is_dislike(rating), age=age)

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(**{name: column[rows] for name, column in vars(self).items()})


def tenure(data: Community, reviews: Reviews, now: pd.Timestamp) -> np.ndarray:
    """Each person's days since joining; without a join date, since their first review."""
    first_review = np.full(data.n_users, np.nan)
    np.fmax.at(first_review, reviews.user, reviews.age)
    joined = days_before(now, data.users["joined"])
    return np.where(np.isnan(joined), first_review, joined)


def person_terms(data: Community) -> pd.DataFrame:
    """What is the same in every category, in a row per person. Followers stand in for an unknown number of fans."""
    follows, links = (
        table.loc[table["user"] != table["friend"], ["user", "friend"]] for table in (data.follows, data.links)
    )
    followers = pd.Series(np.bincount(follows["friend"], minlength=data.n_users))
    return pd.DataFrame(
        {
            "elite_years": data.users["elite_years"].fillna(0),
            "fans": data.users["fans"].fillna(followers),
            "compliments": data.users["compliments"].fillna(0),
            "friends": np.bincount(links.drop_duplicates()["user"], minlength=data.n_users),
        }
    )


def review_terms(reviews: Reviews, days_joined: np.ndarray, origin: float) -> pd.DataFrame:
    """A row per author of these reviews. `origin` is the rating that counts as 0.

    helpful   = helpful votes / all votes
    variation = population standard deviation of the ratings / their mean
    volume    = sum over reviews of sqrt(days between joining and the review)
    recency   = exp(-0.05 * days since the last review)
    """
    starts = np.flatnonzero(np.diff(reviews.user, prepend=-1))
    counts = np.diff(starts, append=len(reviews.user))

    def total(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(np.where(np.isnan(values), 0, values), starts)

    rated = total(~np.isnan(reviews.rating))
    mean = ratio(total(reviews.rating - origin), rated)
    variance = ratio(total((reviews.rating - np.repeat(mean + origin, counts)) ** 2), rated)
    # The mean of equal ratings such as 3.3 is rounded, and scaling by the maximum would blow that error up to 1.
    variance[np.fmax.reduceat(reviews.rating, starts) == np.fmin.reduceat(reviews.rating, starts)] = 0
    idle_days = np.fmin.reduceat(reviews.age, starts)
    # Helpful votes are votes too, whatever the file's total says.
    votes = total(np.fmax(reviews.total_votes, reviews.helpful_votes))
    return pd.DataFrame(
        {
            "user": reviews.user[starts],
            "helpful": ratio(total(reviews.helpful_votes), votes),
            "variation": ratio(np.sqrt(variance), mean),
            "volume": total(np.sqrt(np.maximum(days_joined[reviews.user] - reviews.age, 0))),
            "recency": np.nan_to_num(np.exp(-DECAY_PER_DAY * idle_days)),
            "reviews": counts.astype(np.int32),
            "has_rated": rated > 0,
            "idle_days": idle_days.astype(np.float32),
        }
    )


def review_inputs(
    data: Community, scale: Scale, now: pd.Timestamp, cutoff: pd.Timestamp | None
) -> tuple[Reviews, np.ndarray, float]:
    """The arguments of `review_terms` for all categories together, as of the cutoff or else of the latest review."""
    moment = cutoff or latest(data.ratings["time"], now)
    reviews = Reviews.of(data, scale, moment)
    if cutoff:
        reviews = reviews.take(~(data.ratings["time"] > cutoff).to_numpy())
    return reviews, tenure(data, reviews, moment), float(np.fmin.reduce(reviews.rating, initial=0))

"""Influence put to use on items: whose rating counts for more."""

import numpy as np
import pandas as pd

from scoring.methods.arithmetic import ratio
from scoring.methods.community import Community
from scoring.methods.influence.components import Reviews, person_terms, review_inputs, review_terms
from scoring.methods.influence.weights import Weights, over_maximum
from scoring.methods.items.scale import Scale

# An item's mean is shrunk as if this many people of no influence had given it the overall mean. Convention
PRIOR_WEIGHT = 5


def overall_standing(
    data: Community, weights: Weights, scale: Scale, now: pd.Timestamp
) -> tuple[Reviews, pd.DataFrame]:
    """The reviews that count, and each reviewer's terms, influence and activity over all categories."""
    reviews, days_joined, origin = review_inputs(data, scale, now, weights.cutoff)
    return reviews, weights.weigh(review_terms(reviews, days_joined, origin).join(person_terms(data), on="user"))


def review_weights(standing: pd.DataFrame) -> np.ndarray:
    """1 + influence / max + activity / max, for each review of those in `standing`."""
    voices = 1 + over_maximum(standing["influence"].to_numpy()) + over_maximum(standing["activity"].to_numpy())
    return np.repeat(voices, standing["reviews"])


def mean_ratings(reviews: Reviews, weights: np.ndarray, n_items: int, prior: float = PRIOR_WEIGHT) -> np.ndarray:
    """Each item's weighted mean rating, shrunk to the overall mean. NaN where there is nothing to go by."""
    rated = ~np.isnan(reviews.rating)
    if not rated.any():
        return np.full(n_items, np.nan)
    item, rating, weights = reviews.item[rated], reviews.rating[rated], weights[rated]
    total = np.bincount(item, weights, n_items) + prior
    means = ratio(np.bincount(item, weights * rating, n_items) + prior * rating.mean(), total)
    return np.where(total > 0, means, np.nan)

"""The overall mean, plus a person's leniency, plus an item's quality."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from scoring.methods.arithmetic import lookup
from scoring.methods.items.feedback import Feedback
from scoring.methods.stored_names import stored

USER_SHRINKAGE, ITEM_SHRINKAGE = 10, 5  # ratings of the mean, added to each count. Convention
SWEEPS = 5  # Convention


@stored("items.biases")
@dataclass(frozen=True)
class Biases:
    mean: float
    user: np.ndarray
    item: np.ndarray

    @classmethod
    def fit(cls, feedback: Feedback) -> Self:
        """Ridge regression by alternating least squares."""
        rated = ~np.isnan(feedback.ratings.data)
        users, items, normalised = feedback.users[rated], feedback.ratings.indices[rated], feedback.ratings.data[rated]
        n_users, n_items = feedback.ratings.shape
        mean = float(normalised.mean(dtype=float)) if len(normalised) else 0.0
        user_counts, item_counts = np.bincount(users, minlength=n_users), np.bincount(items, minlength=n_items)
        user = np.zeros(n_users)
        for _ in range(SWEEPS):
            item = np.bincount(items, normalised - (mean + user)[users], n_items) / (item_counts + ITEM_SHRINKAGE)
            user = np.bincount(users, normalised - (mean + item)[items], n_users) / (user_counts + USER_SHRINKAGE)
        return cls(mean, user, item)

    def rate(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.mean + lookup(self.user, users) + lookup(self.item, items)

    def residuals(self, feedback: Feedback) -> np.ndarray:
        """Beside `feedback.ratings.data`."""
        expected = (self.mean + self.user)[feedback.users] + self.item[feedback.ratings.indices]
        return (feedback.ratings.data - expected).astype(np.float32)

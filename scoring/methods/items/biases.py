"""The overall mean, plus a person's leniency, plus an item's quality."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from scoring.methods.arithmetic import lookup
from scoring.methods.items.feedback import Feedback

USER_SHRINKAGE, ITEM_SHRINKAGE = 10, 5
SWEEPS = 5


@dataclass(frozen=True)
class Biases:
    mean: float
    user: np.ndarray
    item: np.ndarray

    @classmethod
    def fit(cls, feedback: Feedback) -> Self:
        """Ridge regression by alternating least squares."""
        rated = ~np.isnan(feedback.grades.data)
        users, items, grades = feedback.users[rated], feedback.grades.indices[rated], feedback.grades.data[rated]
        n_users, n_items = feedback.grades.shape
        mean = float(grades.mean(dtype=float)) if len(grades) else 0.0
        user_counts, item_counts = np.bincount(users, minlength=n_users), np.bincount(items, minlength=n_items)
        user = np.zeros(n_users)
        for _ in range(SWEEPS):
            item = np.bincount(items, grades - (mean + user)[users], n_items) / (item_counts + ITEM_SHRINKAGE)
            user = np.bincount(users, grades - (mean + item)[items], n_users) / (user_counts + USER_SHRINKAGE)
        return cls(mean, user, item)

    def grade(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.mean + lookup(self.user, users) + lookup(self.item, items)

    def residuals(self, feedback: Feedback) -> np.ndarray:
        """Beside `feedback.grades.data`."""
        expected = (self.mean + self.user)[feedback.users] + self.item[feedback.grades.indices]
        return (feedback.grades.data - expected).astype(np.float32)

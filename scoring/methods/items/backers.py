"""The influential reviewers who back each item."""

import numpy as np
import pandas as pd

from scoring.methods.items.feedback import Feedback

INFLUENTIAL = 0.95  # the influential are those above this quantile of the reviewers' influence. Convention


def backers(feedback: Feedback, standing: pd.DataFrame) -> np.ndarray:
    """Per item, the most influential person who rated it well, or -1 if nobody influential did."""
    influential = standing[standing["influence"] > standing["influence"].quantile(INFLUENTIAL)]
    people = influential.sort_values("influence", ascending=False, kind="stable")["user"].to_numpy()
    place, item = feedback.matrix(feedback.liked & feedback.explicit)[people].nonzero()
    first = np.full(feedback.ratings.shape[1], len(people), place.dtype)
    np.minimum.at(first, item, place)
    return np.append(people, -1).astype(np.int32)[first]

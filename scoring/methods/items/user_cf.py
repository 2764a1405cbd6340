"""User-based collaborative filtering: SRUI's prediction, with neighbours chosen by taste and no network."""

from typing import Self

import numpy as np

from scoring.methods.base import Context
from scoring.methods.community import Community
from scoring.methods.items.biases import Biases
from scoring.methods.items.events.log import with_events
from scoring.methods.items.feedback import Feedback
from scoring.methods.items.neighbourhood import Evidence, NeighbourMethod, NeighbourParams
from scoring.methods.models.item_knn import nearest_by_cosine
from scoring.methods.stored_names import stored


@stored("items.user_cf")
class UserCf(NeighbourMethod):
    """Neighbours are weighted by the cosine of two people's ratings, taken as 1 to 5, with a play as 5."""

    Params = NeighbourParams

    @classmethod
    def fit(cls, data: Community, params: NeighbourParams, context: Context) -> Self:
        data = with_events(data, params)
        feedback = Feedback.of(data, params)
        normalised = np.where(feedback.explicit, feedback.ratings.data, ~feedback.disliked)
        neighbours, cosines = nearest_by_cosine(
            feedback.matrix(1 + 4 * normalised),
            params.neighbours,
            context.threads,
            lambda share: context.progress(share, "Comparing tastes"),
        )
        return cls(feedback, Biases.fit(feedback), neighbours, cosines.astype(float))

    def evidence(self, count: np.ndarray, explicit: np.ndarray, likers: np.ndarray) -> Evidence:
        """These neighbours are strangers, so their ratings are not given away by name."""
        return {"alike_count": count}, {}

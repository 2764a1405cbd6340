"""User-based collaborative filtering: SRUI's prediction, with neighbours chosen by taste and no network."""

from typing import Self

import numpy as np

from scoring.methods.arithmetic import unit_rows
from scoring.methods.base import Context
from scoring.methods.community import Community
from scoring.methods.items.biases import Biases
from scoring.methods.items.blocks import Rows, in_blocks
from scoring.methods.items.feedback import Feedback
from scoring.methods.items.neighbourhood import Evidence, NeighbourMethod, NeighbourParams


class UserCf(NeighbourMethod):
    """Neighbours are weighted by the cosine of two people's ratings, taken as 1 to 5, with a play as 5."""

    Params = NeighbourParams

    @classmethod
    def fit(cls, data: Community, params: NeighbourParams, context: Context) -> Self:
        from scoring.methods.items.kernels.products import largest_products

        feedback = Feedback.of(data, params)
        grades = np.where(feedback.explicit, feedback.grades.data, ~feedback.disliked)
        tastes = unit_rows(feedback.matrix(1 + 4 * grades))
        neighbours, cosines = in_blocks(
            largest_products,
            np.arange(data.n_users),
            Rows.of(tastes),
            Rows.of(tastes.T.tocsr()),
            data.n_users,
            params.neighbours,
            threads=context.threads,
            progress=lambda share: context.progress(share, "Comparing tastes"),
        )
        return cls(feedback, Biases.fit(feedback), neighbours, cosines.astype(float))

    def evidence(self, count: np.ndarray, explicit: np.ndarray, likers: np.ndarray) -> Evidence:
        """These neighbours are strangers, so their ratings are not given away by name."""
        return {"alike_count": count}, {}

"""The models that `auto` is made of, and how they are fitted."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import Field
from scipy import sparse
from threadpoolctl import threadpool_limits

from scoring.methods.arithmetic import ratio, row_sizes
from scoring.methods.base import CannotFit, Context
from scoring.methods.community import Community
from scoring.methods.influence.voices import overall_standing
from scoring.methods.influence.weights import InfluenceParams
from scoring.methods.items.auto.rating import RatingModel
from scoring.methods.items.auto.reranker import Reranker
from scoring.methods.items.auto.timeline import Timeline
from scoring.methods.items.backers import backers
from scoring.methods.items.base import ItemMethod
from scoring.methods.items.content.descriptions import Descriptions
from scoring.methods.items.content.profiles import ProfileModel
from scoring.methods.items.events.log import Log, with_events
from scoring.methods.items.events.logged import Logged
from scoring.methods.items.feedback import Feedback
from scoring.methods.items.network import social_network
from scoring.methods.threads import SIDE_BY_SIDE
from scoring.methods.ties.network import Network


class AutoParams(InfluenceParams):
    """Influence only names a backer in a reason, and moves no score."""

    new_item_share: float = Field(0.1, ge=0, le=0.5, title="Share of each list for new items")


@dataclass(frozen=True)
class AutoModels(ItemMethod):
    Params = AutoParams

    reranker: Reranker | None  # None if no person has an item, as in a log of views or of visitors
    rating_model: RatingModel | None  # None if the data has no ratings
    backers: np.ndarray
    logged: Logged | None
    descriptions: Descriptions | None
    profiles: ProfileModel | None
    new_item_share: float

    @classmethod
    def fit(cls, data: Community, params: AutoParams, context: Context) -> Self:
        log = None if data.events.empty else Log.of(data, params, context.now)
        if log and not log.events.tells_taste.any():
            raise CannotFit("No event tells of anyone’s taste. Under Event types, give a type a meaning and a weight.")
        data, share = with_events(data, params), 0.5 if log else 0
        feedback = Feedback.of(data, params)
        context.progress(0, "Reading the items’ descriptions")
        takings = np.bincount(log.events.item[log.events.tells_taste], minlength=data.n_items) if log else None
        descriptions = Descriptions.fit(
            data, feedback.popularity if takings is None else takings + feedback.popularity, context
        )
        logged = Logged.fit(log, feedback, descriptions, context.part(0, share)) if log else None
        del log  # a long one and the two stages would not fit in memory together
        standing = overall_standing(data, params, feedback.scale, context.now)[1]
        reranker, rating_model = _fit_to_ratings(data, feedback, context.part(share, 1))
        if descriptions:
            descriptions = descriptions.with_tail(_listed(reranker, logged), feedback, context.threads)
        with threadpool_limits(1):
            profiles = ProfileModel.fit(data.profiles, feedback, np.random.default_rng(context.seed))
        parts = reranker, rating_model, backers(feedback, standing), logged, descriptions, profiles
        return cls(feedback, *parts, params.new_item_share)

    def with_arrivals(self, kept: np.ndarray, cells: pd.DataFrame) -> Self:
        assert self.descriptions
        return replace(self, descriptions=self.descriptions.with_arrivals(kept, cells))

    def report(self) -> dict[str, Any]:
        report = super().report() | {"ranks_histories": True, "reads_descriptions": self.descriptions is not None}
        # Where all likes are of one kind, a reason can be worded from the stored evidence alone.
        if len(kinds := np.unique(self.feedback.explicit[self.feedback.liked]).tolist()) == 1:
            report["likes_are_explicit"] = kinds[0]
        if self.logged:
            report |= {"history_events": self.logged.n_events, "lists_by_history": self.logged.makes_all_lists}
        return report

    def notes(self) -> list[str]:
        timely = "The ratings have times, so lists favour what is popular now and each person’s latest taste."
        has_trends = not self.logged and self.reranker and self.reranker.first_stage.trend_ratios is not None
        return super().notes() + ([timely] if has_trends else [])


def _listed(reranker: Reranker | None, logged: Logged | None) -> np.ndarray:
    """The items that both a list and `affinity` can tell from who has them."""
    head = reranker.first_stage.order[: reranker.first_stage.head] if reranker else np.zeros(0, np.int32)
    return np.intersect1d(head, logged.next_item.order) if logged else head


def _fit_to_ratings(
    data: Community, feedback: Feedback, context: Context
) -> tuple[Reranker | None, RatingModel | None]:
    friends = _damped(social_network(data, context.upstream.get("ties")))
    # The sums of BLAS depend on how many threads it has, so it gets one, and the work is spread by us.
    with threadpool_limits(1), ThreadPoolExecutor(1) as aside:
        rating_model = None
        if feedback.scale.has_values:
            rating_model = aside.submit(RatingModel.fit, feedback, friends, context.threads, context.seed)
        if rating_model and feedback.ratings.nnz > SIDE_BY_SIDE:
            context.progress(0, "Learning to predict ratings")
            rating_model.result()
        reranker = None
        if feedback.ratings.nnz:
            timeline, circle = Timeline.of(data.ratings), Network.of(data).friends
            reranker = Reranker.fit(feedback, timeline, friends, circle, context)
    return reranker, rating_model.result() if rating_model else None


def _damped(network: sparse.csr_array) -> sparse.csr_array:
    """Each weight's root, over the mean of the person's roots, so that the unit of imported weights does not matter."""
    roots = network.sqrt()
    roots.data = roots.data * np.repeat(ratio(row_sizes(roots), roots.sum(axis=1)), np.diff(roots.indptr))
    return roots.astype(np.float32)

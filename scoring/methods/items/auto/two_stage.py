"""Fits the re-ranker and the rating model, and turns candidates into lists with evidence."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse
from threadpoolctl import threadpool_limits

from scoring.methods.arithmetic import entries, ratio, row_sizes
from scoring.methods.base import Context
from scoring.methods.community import Community
from scoring.methods.influence.voices import overall_standing
from scoring.methods.influence.weights import InfluenceParams
from scoring.methods.items.auto.rating import RatingModel
from scoring.methods.items.auto.reranker import USERS_AT_ONCE, Reranker
from scoring.methods.items.auto.timeline import Timeline
from scoring.methods.items.backers import backers
from scoring.methods.items.base import ItemMethod
from scoring.methods.items.feedback import Feedback
from scoring.methods.items.network import social_network
from scoring.methods.lists import Lists, sort_key
from scoring.methods.models.blocks import in_blocks
from scoring.methods.stored_names import stored
from scoring.methods.ties.network import Network

PAIRS_AT_ONCE = 8192  # Bound
# Up to so many ratings the two models are fitted at the same time. Beyond, that would only add up their memory. Bound
SIDE_BY_SIDE = 3_000_000
# For "resembles" in a reason. Below it, two items have little more in common than one busy rater. Convention
LEAST_SIMILARITY = 0.008


class Proposals(NamedTuple):
    """One entry per person and listed item."""

    user: np.ndarray
    item: np.ndarray
    chance: np.ndarray
    rating: np.ndarray
    alike_count: np.ndarray
    friend_count: np.ndarray
    friends: np.ndarray
    resembles: np.ndarray


@stored("items.two_stage")
@dataclass(frozen=True)
class TwoStage(ItemMethod):
    """Lists are ordered by how likely the person is to take an item, which is not the same as by predicted rating."""

    Params = InfluenceParams  # influence only names a backer in a reason, and moves no score

    reranker: Reranker | None  # None if no person has an item, as in a log of views or of visitors
    rating_model: RatingModel | None  # None if the data has no ratings
    backers: np.ndarray

    @classmethod
    def fit(cls, data: Community, params: InfluenceParams, context: Context) -> Self:
        feedback = Feedback.of(data, params)
        _, standing = overall_standing(data, params, feedback.scale, context.now)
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
        return cls(feedback, reranker, rating_model.result() if rating_model else None, backers(feedback, standing))

    @cached_property
    def most_popular(self) -> np.ndarray:
        if self.reranker is None:
            return self.feedback.by_popularity
        return pd.unique(np.concatenate([self.reranker.first_stage.order, self.feedback.by_popularity]))

    def report(self) -> dict[str, Any]:
        """Where all likes are of one kind, a reason can be worded from the stored evidence alone."""
        kinds = np.unique(self.feedback.explicit[self.feedback.liked]).tolist()
        return super().report() | ({"likes_are_explicit": kinds[0]} if len(kinds) == 1 else {})

    def notes(self) -> list[str]:
        timely = "The ratings have times, so lists favour what is popular now and each person’s latest taste."
        has_trends = self.reranker and self.reranker.first_stage.trend_ratios is not None
        return super().notes() + ([timely] if has_trends else [])

    def propose(self, users: np.ndarray, top: int, threads: int) -> tuple[Lists, np.ndarray]:
        if self.reranker is None:
            return Lists(users[:0], users[:0], np.zeros(0)), np.zeros(0)
        # Someone with neither items nor links gets no list: the fallback gives them popular items, marked as such.
        known_of_each = row_sizes(self.feedback.ratings) + row_sizes(self.reranker.first_stage.links)
        users = users[known_of_each[users] > 0]
        with threadpool_limits(1):
            found = Proposals(*in_blocks(self._propose_to_block, users, top, threads=threads, block=USERS_AT_ONCE))
        counts = {"friend_count": found.friend_count, "alike_count": found.alike_count}
        lists = Lists(
            found.user,
            found.item,
            found.chance,
            numbers=counts | {"raters": self.feedback.popularity[found.item]},
            people={"friends": found.friends, "backers": self.backers[found.item, None]},
            items={"resembles": found.resembles[:, None]},
        )
        return lists, found.rating

    def rate(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        assert self.rating_model
        parts = len(users) // PAIRS_AT_ONCE + 1
        blocks = zip(np.array_split(users, parts), np.array_split(items, parts), strict=True)
        return np.concatenate([self.rating_model.predict(some[None], theirs[None])[0] for some, theirs in blocks])

    def affinity(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.reranker.first_stage.affinity(users, items) if self.reranker else np.zeros(len(users))

    @cached_property
    def _dislikes(self) -> sparse.csr_array:
        return self.feedback.matrix(self.feedback.disliked)

    def _propose_to_block(self, users: np.ndarray, top: int) -> Proposals:
        starts = self.feedback.ratings.indptr
        is_new = starts[users] == starts[users + 1]
        kinds = set(is_new.tolist()) or {False}  # an empty block needs a group too, to give empty arrays
        groups = [self._propose_to_group(users[is_new == newcomers], newcomers, top) for newcomers in kinds]
        joined = Proposals(*map(np.concatenate, zip(*groups, strict=True)))
        order = np.argsort(joined.user, kind="stable")
        return Proposals(*(column[order] for column in joined))

    def _propose_to_group(self, users: np.ndarray, newcomers: bool, top: int) -> Proposals:
        assert self.reranker
        first_stage = self.reranker.first_stage
        found, chances = self.reranker.chances(users, newcomers)
        candidates = first_stage.positions(found.items)
        best = np.argsort(-sort_key(chances, candidates), axis=1)[:, :top]
        items = np.take_along_axis(candidates, best, axis=1)
        owners = np.broadcast_to(users[:, None], items.shape)
        ratings = self.rating_model.predict(owners, items) if self.rating_model else np.ones(items.shape)

        listed = items >= 0
        row, slot = np.nonzero(listed)[0], best[listed]
        # A newcomer's history is borrowed, so no reason may speak of their taste or of their items.
        alike = np.rint(found.signals["alike"][row, slot] * found.totals["alike"][row]) * (not newcomers)
        resembles = (found.signals["largest_similarity"][row, slot] >= LEAST_SIMILARITY) & (not newcomers)
        most_similar = first_stage.positions(found.most_similar[row, slot])
        resembles[resembles] = ~entries(self._dislikes, owners[listed][resembles], most_similar[resembles]).astype(bool)
        return Proposals(
            user=owners[listed],
            item=items[listed],
            chance=chances[row, slot],
            rating=ratings[listed],
            alike_count=_as_count(alike),
            friend_count=_as_count(found.signals["friends_who_liked"][row, slot]),
            friends=found.friends[row, slot],
            resembles=np.where(resembles, most_similar, -1),
        )


def _as_count(values: np.ndarray) -> np.ndarray:
    return np.minimum(values, np.iinfo(np.int16).max).astype(np.int16)


def _damped(network: sparse.csr_array) -> sparse.csr_array:
    """Each weight's root, over the mean of the person's roots, so that the unit of imported weights does not matter."""
    roots = network.sqrt()
    roots.data = roots.data * np.repeat(ratio(row_sizes(roots), roots.sum(axis=1)), np.diff(roots.indptr))
    return roots.astype(np.float32)

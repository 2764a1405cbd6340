"""Fits the two models, and turns their shortlists into lists with evidence."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from threadpoolctl import threadpool_limits

from scoring.methods.arithmetic import ratio
from scoring.methods.base import Context
from scoring.methods.community import Community
from scoring.methods.influence.voices import overall_standing
from scoring.methods.influence.weights import InfluenceParams
from scoring.methods.items.auto.linear import sizes
from scoring.methods.items.auto.ranking import USERS_AT_ONCE, Ranking
from scoring.methods.items.auto.rating import Rating
from scoring.methods.items.auto.timeline import Timeline
from scoring.methods.items.backers import backers
from scoring.methods.items.base import ItemMethod
from scoring.methods.items.blocks import in_blocks
from scoring.methods.items.feedback import Feedback
from scoring.methods.items.network import social_network
from scoring.methods.lists import Lists, merits

PAIRS_AT_ONCE = 8192
# Up to so many ratings the two models are fitted at the same time. Beyond, that would only add up their memory.
SIDE_BY_SIDE = 3_000_000


@dataclass(frozen=True)
class Auto(ItemMethod):
    """Lists are ordered by how likely the person is to take an item, which is not the same as by predicted rating."""

    Params = InfluenceParams

    ranking: Ranking
    rating: Rating | None  # None if the data has no ratings
    backers: np.ndarray

    @classmethod
    def fit(cls, data: Community, params: InfluenceParams, context: Context) -> Self:
        feedback = Feedback.of(data, params)
        backed = backers(feedback, overall_standing(data, params, feedback.scale, context.now)[1])
        friends = _evened(social_network(data, context.upstream.get("ties")))
        # The sums of BLAS depend on how many threads it has, so it gets one, and the work is spread by us.
        with threadpool_limits(1), ThreadPoolExecutor(1) as aside:
            rating = None
            if feedback.scale.has_values:
                rating = aside.submit(Rating.fit, feedback, friends, context.threads, context.seed)
            if rating and feedback.grades.nnz > SIDE_BY_SIDE:
                context.progress(0, "Learning to predict ratings")
                rating.result()
            ranking = Ranking.fit(feedback, Timeline.of(data.ratings), friends, context)
        return cls(feedback, ranking, rating.result() if rating else None, backed)

    @cached_property
    def most_popular(self) -> np.ndarray:
        return pd.unique(np.concatenate([self.ranking.signals.order, self.feedback.by_popularity]))

    def notes(self) -> list[str]:
        timely = "The ratings have times, so lists favour what is popular now and each person’s latest taste."
        return super().notes() + ([] if self.ranking.signals.heat is None else [timely])

    def propose(self, users: np.ndarray, top: int, threads: int) -> tuple[Lists, np.ndarray]:
        # Someone with neither items nor links gets no list: the reader gives them popular items, marked as such.
        users = users[(sizes(self.feedback.grades) + sizes(self.ranking.signals.links))[users] > 0]
        with threadpool_limits(1):
            user, item, score, grade, alike, count, friends, resembles = in_blocks(
                self._propose, users, top, threads=threads, block=USERS_AT_ONCE
            )
        lists = Lists(
            user,
            item,
            score,
            numbers={"friend_count": count, "alike_count": alike, "raters": self.feedback.popularity[item]},
            people={"friends": friends, "backers": self.backers[item, None]},
            items={"resembles": resembles[:, None]},
        )
        return lists, grade

    def grade(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        assert self.rating
        parts = (np.array_split(each, len(users) // PAIRS_AT_ONCE + 1) for each in (users, items))
        return np.concatenate([self.rating.grades(a[None], b[None])[0] for a, b in zip(*parts, strict=True)])

    def affinity(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.ranking.signals.affinity(users, items)

    def _propose(self, users: np.ndarray, top: int) -> tuple[np.ndarray, ...]:
        is_new = self.feedback.grades.indptr[users] == self.feedback.grades.indptr[users + 1]
        groups = [self._propose_to(users[is_new == new], new, top) for new in set(is_new.tolist()) or {False}]
        columns = [np.concatenate(column) for column in zip(*groups, strict=True)]
        order = np.argsort(columns[0], kind="stable")
        return tuple(column[order] for column in columns)

    def _propose_to(self, users: np.ndarray, newcomers: bool, top: int) -> tuple[np.ndarray, ...]:
        found, chances = self.ranking.chances(users, newcomers)
        best = np.argsort(-merits(chances, found.items), axis=1)[:, :top]
        items = np.take_along_axis(found.items, best, axis=1)
        owners = np.broadcast_to(users[:, None], items.shape)
        grades = self.rating.grades(owners, items) if self.rating else np.ones(items.shape)
        listed = items >= 0
        at = np.nonzero(listed)[0], best[listed]
        counts = (np.minimum(each[at], 2**15 - 1).astype(np.int16) for each in (found.alike_count, found.friend_count))
        return (
            owners[listed],
            items[listed],
            chances[at],
            grades[listed],
            *counts,
            found.friends[at],
            found.resembles[at],
        )


def _evened(network: sparse.csr_array) -> sparse.csr_array:
    """Each weight relative to the person's others and damped, so that the unit of imported weights does not matter."""
    roots = network.sqrt()
    roots.data = roots.data * np.repeat(ratio(sizes(roots), roots.sum(axis=1)), np.diff(roots.indptr))
    return roots.astype(np.float32)

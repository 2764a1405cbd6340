"""The first stage: cheap models of who has what, which propose each person's candidates.

    first score = (user kNN + item kNN + friends + friends of friends + popularity) * trend ratio^0.25

Popularity's weight is below, and the others are in `items.kernels.candidates`. With times, popularity is also scaled
by the trend ratio.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse

from scoring.methods.arithmetic import lookup, row_sizes, scaled, unit, with_values
from scoring.methods.items.auto.damping import activity_weight, degree_weight
from scoring.methods.items.auto.timeline import Timeline, Trends
from scoring.methods.items.feedback import Feedback
from scoring.methods.models import item_knn
from scoring.methods.models.als import als
from scoring.methods.models.blocks import Rows
from scoring.methods.models.ease import ease
from scoring.methods.stored_names import stored

if TYPE_CHECKING:
    from scoring.methods.items.kernels.candidates import Items
    from scoring.methods.items.kernels.neighbours import People

CANDIDATES = 128  # per person, for the re-ranker. Tuned
# Only the head of the catalogue is proposed: the items that are most popular now, as many as have so many raters, but
# at least so many. The rest are almost never the best guess, and are most of the work. Bound
FEWEST_RATERS, SMALL_CATALOGUE = 5, 10_000
BORROWED_ITEMS = 40  # of their circle's, which stand for the history of someone who has none. Tuned

SIMILAR_ITEMS = 100  # kept per item. Tuned
# Item kNN divides by `(raters + shrinkage) ^ power` of the person's item, and of the candidate. Tuned
SOURCE_SHRINKAGE, SOURCE_POWER = 25, 0.7
TARGET_SHRINKAGE, TARGET_POWER = 5, 0.27
EASE_ITEMS = 800  # the most popular. Its cost is cubic in them. Bound

POPULARITY_WEIGHT = 0.3  # in the first score, of the share of people who have the item. Tuned
# With times, popularity counts so many times as much, and the first score is scaled by this power of the trend. Tuned
TIMED_POPULARITY_GAIN, TREND_POWER = 10, 0.25


class Candidates(NamedTuple):
    """Arrays are people by `CANDIDATES`. Items are numbered as in `CandidateModel`, and -1 is padding."""

    users: np.ndarray
    histories: sparse.csr_array  # people by items: the weight of each item that the candidates were found from
    items: np.ndarray
    signals: dict[str, np.ndarray]  # see `kernels.candidates.SIGNALS`
    totals: dict[str, np.ndarray]  # per person: the weight of all their neighbours, for each of `neighbours.VOTES`
    most_similar: np.ndarray  # the item of the history that is most like the candidate
    friends: np.ndarray  # the first two who liked the candidate


@stored("items.candidate_model")
@dataclass(frozen=True)
class CandidateModel:
    """Within this class, items are numbered by falling present popularity. Only the first, the head, are proposed."""

    order: np.ndarray  # each number's position in the catalogue
    histories: sparse.csr_array  # people by items, less those of the tail that have one rater
    opinions: sparse.csr_array  # people by the head: `DISLIKED`, `NEUTRAL` or `LIKED`
    raters: sparse.csr_array  # items by people
    friends: sparse.csr_array  # outgoing links, with their weights
    links: sparse.csr_array  # the same in either direction
    circle: sparse.csr_array  # those of them whom a reason may call friends
    similar: sparse.csr_array  # item kNN: items by the head
    ease: np.ndarray
    user_factors: np.ndarray  # of ALS
    item_factors: np.ndarray  # of the head
    circle_factors: np.ndarray  # per person: the direction of the factors of those linked to them
    owner: np.ndarray  # of the head
    hidden: np.ndarray
    # Only with a timeline.
    trend_ratios: np.ndarray | None = None  # half-lives by the head: present popularity over that of all time
    recency_weights: np.ndarray | None = None  # beside `histories.data`
    idle_time: np.ndarray | None = None  # per person

    @classmethod
    def fit(
        cls,
        feedback: Feedback,
        known: np.ndarray,
        timeline: Timeline | None,
        friends: sparse.csr_array,
        circle: sparse.csr_array,
        start: np.ndarray | None,
        threads: int,
        random: np.random.Generator,
    ) -> Self:
        """From the `known` entries of the feedback. ALS starts from `start`, the `user_factors` of another fit."""
        opinions = _opinions(feedback, known)
        counts = np.diff(opinions.indptr)
        head = max(int((counts >= FEWEST_RATERS).sum()), min(int((counts > 0).sum()), SMALL_CATALOGUE))
        trends = timeline.trends(feedback, known) if timeline else None
        popularity = trends.popularity.mean(axis=0) if trends else counts
        # An item of the tail with two raters still tells who is like whom.
        kept = max(head, np.count_nonzero(counts > 1))
        order = np.argsort(-popularity, kind="stable")[:kept].astype(np.int32)
        opinions = opinions[:, order]
        # Even a disliked item was chosen, and tells what the person looks at. Only neighbours' votes leave it out.
        raters, histories = opinions.T.astype(bool), opinions.tocsr().astype(bool)
        links = friends + friends.T
        user_factors, item_factors = _factorise(histories[:, :head], links, start, threads, random)
        model = cls(
            order=order,
            histories=histories,
            opinions=opinions[:, :head].tocsr(),
            raters=raters,
            friends=friends,
            links=links,
            circle=circle,
            similar=_similar_items(raters, histories, head, threads),
            ease=ease(scaled(histories[:, : min(head, EASE_ITEMS)], np.sqrt(activity_weight(histories)))),
            user_factors=user_factors,
            item_factors=item_factors,
            circle_factors=unit(scaled(links, columns=degree_weight(links)) @ user_factors),
            owner=feedback.owner[order[:head]],
            hidden=feedback.hidden[order[:head]],
        )
        return model._with_trends(trends, feedback) if trends else model

    @property
    def head(self) -> int:
        """How many items can be proposed."""
        return len(self.owner)

    def propose(self, users: np.ndarray, newcomers: bool) -> Candidates:
        """`newcomers` says that none of these people has an item."""
        weighted = self.histories if self.recency_weights is None else with_values(self.histories, self.recency_weights)
        histories = weighted[users].astype(np.float32)
        if newcomers:
            histories = self._borrowed_histories(users, histories)
        return self._search(users, histories, CANDIDATES)

    def positions(self, items: np.ndarray) -> np.ndarray:
        """In the catalogue, of items as they are numbered here."""
        return np.where(items < 0, -1, self.order[items])

    def affinity(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """For any pairs, by position in the catalogue: the ALS score, plus the share of people who have the item."""
        number = pd.Index(self.order[: self.head]).get_indexer(items)
        product = np.einsum("pd,pd->p", lookup(self.user_factors, users), lookup(self.item_factors, number))
        return product + lookup(row_sizes(self.raters), number) / self.histories.shape[0]

    def _search(self, users: np.ndarray, histories: sparse.csr_array, count: int) -> Candidates:
        from scoring.methods.items.kernels.candidates import SIGNALS, find_candidates
        from scoring.methods.items.kernels.neighbours import VOTES

        items, signals, totals, most_similar, friends = find_candidates(
            users, Rows.of(histories), self._people, self._items, count
        )
        signals_by_name = dict(zip(SIGNALS, signals.swapaxes(0, 1), strict=True))
        totals_by_name = dict(zip(VOTES, totals.T, strict=True))
        return Candidates(users, histories, items, signals_by_name, totals_by_name, most_similar, friends)

    def _borrowed_histories(self, users: np.ndarray, empty: sparse.csr_array) -> sparse.csr_array:
        """What the network and popularity alone put first, each weighted by its share of the best score."""
        found = self._search(users, empty, BORROWED_ITEMS)
        scores = found.signals["first_score"]
        row, slot = np.nonzero(found.items >= 0)
        return sparse.csr_array((scores[row, slot] / scores[row, 0], (row, found.items[row, slot])), empty.shape)

    def _with_trends(self, trends: Trends, feedback: Feedback) -> Self:
        present, of_all_time = trends.popularity[:, self.order[: self.head]], row_sizes(self.raters)[: self.head]
        weights = feedback.matrix(trends.recency_weights)[:, self.order]
        weights.eliminate_zeros()
        weights.sort_indices()
        ratios = ((present + 1) / (of_all_time + 1)).astype(np.float32)
        return replace(self, trend_ratios=ratios, recency_weights=weights.data, idle_time=trends.idle_time)

    @cached_property
    def _people(self) -> "People":
        from scoring.methods.items.kernels.neighbours import People

        return People(
            raters=Rows.of(self.raters, bool),
            links=Rows.of(self.links),
            friends=Rows.of(self.friends),
            circle=Rows.of(self.circle),
            idf=np.log1p(self.histories.shape[0] / (row_sizes(self.raters) + 1)),
            activity_weight=activity_weight(self.histories),
            degree_weight=degree_weight(self.links),
        )

    @cached_property
    def _items(self) -> "Items":
        from scoring.methods.items.kernels.candidates import Items

        popularity = POPULARITY_WEIGHT * row_sizes(self.raters)[: self.head] / self.histories.shape[0]
        trend_factor = np.ones_like(popularity)
        if self.trend_ratios is not None:
            trend = self.trend_ratios.mean(axis=0)
            popularity, trend_factor = TIMED_POPULARITY_GAIN * trend * popularity, trend**TREND_POWER
        opinions, similar = Rows.of(self.opinions, np.int8), Rows.of(self.similar)
        return Items(opinions, similar, popularity, trend_factor, self.owner, self.hidden)


def _opinions(feedback: Feedback, known: np.ndarray) -> sparse.csc_array:
    from scoring.methods.items.kernels.candidates import DISLIKED, LIKED, NEUTRAL

    # A like is judged against its author's mean over all their ratings, also those that a fold holds out.
    opinion = np.select([feedback.liked, feedback.disliked], [np.int8(LIKED), np.int8(DISLIKED)], np.int8(NEUTRAL))
    opinions = feedback.matrix(opinion * known).tocsc()
    opinions.eliminate_zeros()
    return opinions


def _factorise(
    histories: sparse.csr_array,
    links: sparse.csr_array,
    start: np.ndarray | None,
    threads: int,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """ALS, in which a link counts as having an item that stands for the other person. So newcomers get factors too."""
    n_users, n_items = histories.shape
    linked = links.astype(bool) + sparse.eye_array(n_users, dtype=bool, format="csr")
    observed = sparse.hstack([histories, linked] if links.nnz else [histories], format="csr")
    user_factors, column_factors = als(observed, start, threads, random)
    return user_factors, column_factors[:n_items].copy()


def _similar_items(raters: sparse.csr_array, histories: sparse.csr_array, head: int, threads: int) -> sparse.csr_array:
    """From each item to the head: an asymmetric cosine, in which each common rater counts by their activity norm."""
    popularity = row_sizes(raters)
    sources = scaled(raters, (popularity + SOURCE_SHRINKAGE) ** -SOURCE_POWER)
    target_norm = (popularity[:head] + TARGET_SHRINKAGE) ** -TARGET_POWER
    targets = scaled(histories[:, :head], activity_weight(histories), target_norm)
    return item_knn.nearest(sources, targets, SIMILAR_ITEMS, threads).matrix(head)

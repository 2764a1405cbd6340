"""The first stage: cheap models of who has what, which propose each person's candidates.

    first score = (user kNN + item kNN + friends + friends of friends + popularity) * trend ratio^0.25

Popularity's weight is below, and the others are in `items.kernels.candidates`. With times, popularity is also scaled
by the trend ratio.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from scipy import sparse

from scoring.methods.arithmetic import entries, lookup, row_sizes, scaled, unit, with_values
from scoring.methods.items.auto.damping import activity_weight, degree_weight
from scoring.methods.items.auto.timeline import Timeline, Trends
from scoring.methods.items.events.histories import Histories
from scoring.methods.items.feedback import Feedback
from scoring.methods.models import item_knn
from scoring.methods.models.als import als, fold_in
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


class Queries(NamedTuple):
    """What is known of the people whom lists are for, with a row each. Items are numbered as in `CandidateModel`."""

    users: np.ndarray  # -1 for a stranger
    histories: sparse.csr_array  # the weight of each item
    left_out: sparse.csr_array  # of the head
    factors: np.ndarray  # of ALS
    idle_time: np.ndarray

    def take(self, rows: np.ndarray) -> "Queries":
        return self if len(rows) == len(self.users) else Queries(*(part[rows] for part in self))


class Candidates(NamedTuple):
    """Arrays are people by `CANDIDATES`. Items are numbered as in `CandidateModel`, and -1 is padding."""

    queries: Queries
    histories: sparse.csr_array  # those that the candidates were found from, which a newcomer borrows
    items: np.ndarray
    signals: dict[str, np.ndarray]  # see `kernels.candidates.SIGNALS`
    totals: dict[str, np.ndarray]  # per person: the weight of all their neighbours, for each of `neighbours.VOTES`
    most_similar: np.ndarray  # the item of the history that is most like the candidate
    friends: np.ndarray  # the first two who liked the candidate

    def take(self, rows: np.ndarray) -> "Candidates":
        signals, totals = ({name: one[rows] for name, one in named.items()} for named in (self.signals, self.totals))
        people = self.queries.take(rows), self.histories[rows]
        return Candidates(*people, self.items[rows], signals, totals, self.most_similar[rows], self.friends[rows])


@stored("items.candidate_model")
@dataclass(frozen=True)
class CandidateModel:
    """Within this class, items are numbered by falling present popularity. Only the first, the head, are proposed."""

    order: np.ndarray  # each number's position in the catalogue
    n_items: int  # in the catalogue
    histories: sparse.csr_array  # people by items, less those of the tail that have one rater
    opinions: sparse.csr_array  # people by the head: `DISLIKED`, `NEUTRAL` or `LIKED`
    raters: sparse.csr_array  # items by people
    friends: sparse.csr_array  # outgoing links, with their weights
    links: sparse.csr_array  # the same in either direction
    circle: sparse.csr_array  # those of them whom a reason may call friends
    similar: sparse.csr_array  # item kNN: items by the head
    ease: np.ndarray
    user_factors: np.ndarray  # of ALS
    column_factors: np.ndarray  # of the head, and then of the people as others’ links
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
        user_factors, column_factors = als(
            _observed(histories[:, :head], links, np.arange(links.shape[0])), start, threads, random
        )
        model = cls(
            order=order,
            n_items=len(counts),
            histories=histories,
            opinions=opinions[:, :head].tocsr(),
            raters=raters,
            friends=friends,
            links=links,
            circle=circle,
            similar=_similar_items(raters, histories, head, threads),
            ease=ease(scaled(histories[:, : min(head, EASE_ITEMS)], np.sqrt(activity_weight(histories)))),
            user_factors=user_factors,
            column_factors=column_factors,
            circle_factors=unit(scaled(links, columns=degree_weight(links)) @ user_factors),
            owner=feedback.owner[order[:head]],
            hidden=feedback.hidden[order[:head]],
        )
        return model._with_trends(trends, feedback) if trends else model

    @property
    def head(self) -> int:
        """How many items can be proposed."""
        return len(self.owner)

    @property
    def item_factors(self) -> np.ndarray:
        return self.column_factors[: self.head]

    def queries(self, users: np.ndarray) -> Queries:
        """For people as they were at the fit."""
        idle_time = np.zeros(len(users)) if self.idle_time is None else self.idle_time[users]
        return Queries(users, self._weighted[users], self.opinions[users], self.user_factors[users], idle_time)

    def queries_with(self, users: np.ndarray, histories: Histories, weights: np.ndarray) -> Queries:
        """For any histories, with a weight for each entry. Those that the fit had give what `queries` does."""
        owner, item, count = histories.owner, self.numbers(histories.item), len(users)
        is_counted = (item >= 0) & (weights > 0)
        at_fit = entries(self._weighted, users[owner], item)
        weights = (weights * np.where(at_fit > 0, at_fit, 1)).astype(np.float32)
        weighted = _matrix(weights, owner, item, is_counted, (count, len(self.order)))
        is_left_out = (histories.is_had | histories.is_refused) & (item >= 0) & (item < self.head)
        left_out = _matrix(is_left_out, owner, item, is_left_out, (count, self.head))

        has_more = np.bincount(owner, is_counted & (at_fit == 0), count) > 0
        changed = np.flatnonzero(has_more | (row_sizes(weighted) != lookup(self._history_sizes, users)))
        factors = lookup(self.user_factors, users)
        if len(changed):
            observed = _observed(weighted[changed][:, : self.head], self.links, users[changed])
            factors[changed] = fold_in(observed, factors[changed], self.column_factors, self._squares)
        idle_time = np.zeros(count) if self.idle_time is None else lookup(self.idle_time, users) * ~has_more
        return Queries(users, weighted, left_out, factors, idle_time)

    def propose(self, queries: Queries, newcomers: bool, wanted: np.ndarray | None = None) -> Candidates:
        """`newcomers` says that none of these people has an item. `wanted` is per item of the catalogue."""
        histories = self._borrowed_histories(queries) if newcomers else queries.histories
        items = self._items
        if wanted is not None:
            items = items._replace(hidden=self.hidden | ~wanted[self.order[: self.head]])
        return self._search(queries, histories, items, CANDIDATES)

    def numbers(self, items: np.ndarray) -> np.ndarray:
        """The reverse of `positions`, with -1 for an item that is not here."""
        return lookup(self._numbers, np.where(items < self.n_items, items, -1), -1)

    def positions(self, items: np.ndarray) -> np.ndarray:
        """In the catalogue, of items as they are numbered here."""
        return np.where(items < 0, -1, self.order[items])

    def affinity(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """For any pairs, by position in the catalogue: the ALS score, plus the share of people who have the item."""
        number = self.numbers(items)
        number[number >= self.head] = -1
        product = np.einsum("pd,pd->p", lookup(self.user_factors, users), lookup(self.item_factors, number))
        return product + lookup(row_sizes(self.raters), number) / self.histories.shape[0]

    def _search(self, queries: Queries, histories: sparse.csr_array, head: "Items", count: int) -> Candidates:
        from scoring.methods.items.kernels.candidates import SIGNALS, find_candidates
        from scoring.methods.items.kernels.neighbours import VOTES

        items, signals, totals, most_similar, friends = find_candidates(
            queries.users.astype(np.int32),
            Rows.of(histories),
            Rows.of(queries.left_out, bool),
            self._people,
            head,
            count,
        )
        signals_by_name = dict(zip(SIGNALS, signals.swapaxes(0, 1), strict=True))
        totals_by_name = dict(zip(VOTES, totals.T, strict=True))
        return Candidates(queries, histories, items, signals_by_name, totals_by_name, most_similar, friends)

    def _borrowed_histories(self, queries: Queries) -> sparse.csr_array:
        """What the network and popularity alone put first, each weighted by its share of the best score."""
        empty = queries.histories
        found = self._search(queries, empty, self._items, BORROWED_ITEMS)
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
    def _weighted(self) -> sparse.csr_array:
        if self.recency_weights is None:
            return with_values(self.histories, np.ones(self.histories.nnz, np.float32))
        return with_values(self.histories, self.recency_weights)

    @cached_property
    def _history_sizes(self) -> np.ndarray:
        return row_sizes(self.histories)

    @cached_property
    def _numbers(self) -> np.ndarray:
        """By position in the catalogue, or -1."""
        numbers = np.full(self.n_items, -1, np.int32)
        numbers[self.order] = np.arange(len(self.order))
        return numbers

    @cached_property
    def _squares(self) -> np.ndarray:
        return np.einsum("cd,cd->d", self.column_factors, self.column_factors)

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
        terms = popularity.astype(np.float32), trend_factor.astype(np.float32)
        return Items(opinions, similar, *terms, self.owner, self.hidden)


def _opinions(feedback: Feedback, known: np.ndarray) -> sparse.csc_array:
    from scoring.methods.items.kernels.candidates import DISLIKED, LIKED, NEUTRAL

    # A like is judged against its author's mean over all their ratings, also those that a fold holds out.
    opinion = np.select([feedback.liked, feedback.disliked], [np.int8(LIKED), np.int8(DISLIKED)], np.int8(NEUTRAL))
    opinions = feedback.matrix(opinion * known).tocsc()
    opinions.eliminate_zeros()
    return opinions


def _observed(histories: sparse.csr_array, links: sparse.csr_array, users: np.ndarray) -> sparse.csr_array:
    """For ALS, a link counts as having an item that stands for the other person. So newcomers get factors too."""
    if not links.nnz:
        return histories
    rows = np.arange(len(users))
    selves = _matrix(users >= 0, rows, users, users >= 0, (len(users), links.shape[0]))
    linked = (selves.astype(np.float32) @ links).astype(bool) + selves
    return sparse.hstack([histories.astype(bool), linked], format="csr")


def _matrix(
    values: np.ndarray, rows: np.ndarray, columns: np.ndarray, is_kept: np.ndarray, shape: tuple[int, int]
) -> sparse.csr_array:
    """From entries in the order of their rows."""
    starts = np.searchsorted(rows[is_kept], np.arange(shape[0] + 1)).astype(np.int32)
    matrix = sparse.csr_array((values[is_kept], columns[is_kept].astype(np.int32), starts), shape)
    matrix.sort_indices()
    return matrix


def _similar_items(raters: sparse.csr_array, histories: sparse.csr_array, head: int, threads: int) -> sparse.csr_array:
    """From each item to the head: an asymmetric cosine, in which each common rater counts by their activity norm."""
    popularity = row_sizes(raters)
    sources = scaled(raters, (popularity + SOURCE_SHRINKAGE) ** -SOURCE_POWER)
    target_norm = (popularity[:head] + TARGET_SHRINKAGE) ** -TARGET_POWER
    targets = scaled(histories[:, :head], activity_weight(histories), target_norm)
    return item_knn.nearest(sources, targets, SIMILAR_ITEMS, threads).matrix(head)

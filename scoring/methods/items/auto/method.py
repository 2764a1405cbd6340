"""`auto`: the two-stage recommender and, where there are events, the model that ranks for any history."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from threadpoolctl import threadpool_limits

from scoring.methods.base import CannotFit, Context
from scoring.methods.community import Community
from scoring.methods.influence.weights import InfluenceParams
from scoring.methods.items.auto.two_stage import TwoStage
from scoring.methods.items.base import SPARE
from scoring.methods.items.events.histories import Events, Histories, Purpose
from scoring.methods.items.events.log import Log, with_events
from scoring.methods.items.events.next_item import NextItem
from scoring.methods.items.events.popularity import Popularity
from scoring.methods.items.events.training import CELLS_AT_ONCE, fit_next_item
from scoring.methods.lists import Lists
from scoring.methods.models.blocks import in_blocks
from scoring.methods.stored_names import stored


class Auto:
    """Stands where a method's class does, and fits the one that the data calls for."""

    Params = InfluenceParams

    @classmethod
    def fit(cls, data: Community, params: InfluenceParams, context: Context) -> TwoStage:
        if data.events.empty:
            return TwoStage.fit(data, params, context)
        log = Log.of(data, params, context.now)
        if not log.events.tells_taste.any():
            raise CannotFit("No event tells of anyone’s taste. Under Event types, give a type a meaning and a weight.")
        stages = TwoStage.fit(with_events(data, params), params, context.part(0, 0.5))
        return Reactive.around(stages, log, context.part(0.5, 1))


@stored("items.reactive")
@dataclass(frozen=True)
class Reactive(TwoStage):
    """Adds `next_item`, which makes it a `HistoryRanker`."""

    next_item: NextItem
    histories: Histories  # of the people
    n_events: int
    # Where most of the log has times, `next_item` makes the stored lists too. Else the network tells more than order.
    lists_by_history: bool

    @classmethod
    def around(cls, stages: TwoStage, log: Log, context: Context) -> Self:
        (n_users, n_items), events = stages.feedback.ratings.shape, log.events
        with threadpool_limits(1):
            next_item = fit_next_item(log, n_items, context)
        histories = Histories.of(events.take(np.flatnonzero(events.owner < n_users)))
        is_mostly_timed = (events.day[: log.n_logged] > 0).sum() > len(events.day) / 2
        parts = stages.feedback, stages.reranker, stages.rating_model, stages.backers
        return cls(*parts, next_item, histories, len(events.day), bool(is_mostly_timed) or not stages.reranker)

    def notes(self) -> list[str]:
        return self.feedback.notes

    def report(self) -> dict[str, Any]:
        return super().report() | {"history_events": self.n_events, "lists_by_history": self.lists_by_history}

    def propose(self, users: np.ndarray, top: int, threads: int) -> tuple[Lists, np.ndarray]:
        by_history = np.isin(users, self.histories.owner) & self.lists_by_history
        lists, _ = super().propose(users[~by_history], top, threads)
        theirs = users[by_history]
        own = self._by_history(self.histories.of_owners(theirs), theirs, top, "new", None, None, threads)
        lists = lists.followed_by(replace(own, user=theirs[own.user]))
        lists = replace(lists, numbers=lists.numbers | {"by_history": np.isin(lists.user, theirs)})
        return lists, self._ratings(lists.user, lists.candidate)

    def rank_histories(
        self,
        histories: Histories,
        users: np.ndarray,
        top: int,
        purpose: Purpose,
        popularity: Popularity | None,
        wanted: np.ndarray | None,
    ) -> Lists:
        lists = self._by_history(histories, users, top + SPARE, purpose, popularity, wanted, threads=1)
        return self.finished(lists, self._ratings(users[lists.user], lists.candidate), top)

    def histories_differ(self, histories: Histories, users: np.ndarray) -> np.ndarray:
        """By sums that any event changes. Each item has a weight of its own, so that a swap shows too."""

        def checksums(some: Histories) -> np.ndarray:
            state = some.strength + np.pi * some.times_seen + np.e * some.is_refused + np.sqrt(2) * some.is_had
            return np.bincount(some.owner, state * (2 + np.sin(some.item)), len(users))

        return ~np.isclose(checksums(histories), checksums(self.histories.of_owners(users)), rtol=1e-6, atol=0)

    def popularity_after(self, popularity: Popularity | None, events: Events) -> Popularity:
        return self.next_item.popularity_after(popularity, events)

    def _by_history(
        self,
        histories: Histories,
        users: np.ndarray,
        top: int,
        purpose: Purpose,
        popularity: Popularity | None,
        wanted: np.ndarray | None,
        threads: int,
    ) -> Lists:
        order, feedback = self.next_item.order, self.feedback
        is_shown = ~(feedback.hidden | feedback.rejected) & (True if wanted is None else wanted)
        is_shown, owner = is_shown[order], feedback.owner[order]

        def of_block(rows: np.ndarray) -> tuple[np.ndarray, ...]:
            is_barred = ~is_shown | ((owner == users[rows, None]) & (owner >= 0))
            found = self.next_item.rank(histories.of_owners(rows), top, is_barred, purpose, popularity)
            return rows[found.user], found.candidate, found.score, found.items["source"]

        block = CELLS_AT_ONCE // len(order) + 1
        row, item, score, source = in_blocks(of_block, np.arange(len(users)), threads=threads, block=block)
        return Lists(row, item, score, items={"source": source})

    def _ratings(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.rate(users, items) if self.rating_model else np.ones(len(users))

"""Everything that speaks for or against an item on a person's shortlist."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse

from scoring.methods.arithmetic import lookup, with_values
from scoring.methods.items.auto.embedding import embed
from scoring.methods.items.auto.linear import brevity, ease, reserve, scaled, sizes, unit
from scoring.methods.items.auto.timeline import Timeline, Trends
from scoring.methods.items.blocks import Rows, in_blocks
from scoring.methods.items.feedback import Feedback

SHORTLIST = 128
# In a large catalogue an item with fewer raters is almost never the best guess, and such items are most of the work.
FEWEST_RATERS, SMALL_CATALOGUE = 5, 10_000
SIMILAR_ITEMS = 100
EASE_ITEMS = 800
COARSE_AXES = 16
# Someone with no items borrows so many from their circle.
BORROWED = 40
FLOOR = np.float32(0.003)  # added to a share before its logarithm
# Below this, two items have little more in common than one busy rater.
RESEMBLANCE = 0.008
# With a timeline, popularity counts so many times as much in the first score, which is scaled by this power of heat.
TRENDING, TIMELY = 10, 0.25


class Shortlists(NamedTuple):
    items: np.ndarray  # (users, SHORTLIST), padded with -1
    first_score: np.ndarray  # its logarithm; minus infinity for the padding
    features: np.ndarray  # (users, features, SHORTLIST)
    alike_count: np.ndarray
    friend_count: np.ndarray
    friends: np.ndarray
    resembles: np.ndarray


@dataclass(frozen=True)
class Signals:
    """Within this class, items are numbered by falling present popularity. Only the first, the head, are listed."""

    order: np.ndarray  # each number's position in the catalogue
    has: sparse.csr_array  # people by items, but for those of the tail that have one rater
    opinions: sparse.csr_array  # people by the head: `DISLIKED`, `NEUTRAL` or `LIKED`
    raters: sparse.csr_array
    friends: sparse.csr_array
    links: sparse.csr_array
    similar: sparse.csr_array
    user_vectors: np.ndarray
    item_vectors: np.ndarray  # of the head
    circles: np.ndarray  # per person: the direction of their links' vectors
    ease: np.ndarray
    item_facts: np.ndarray  # features by the head
    user_facts: np.ndarray  # people by features
    owner: np.ndarray
    hidden: np.ndarray
    # Only with a timeline.
    heat: np.ndarray | None = None  # per item of the head: its present popularity over that of all time
    says: np.ndarray | None = None  # beside `has.data`

    @classmethod
    def fit(
        cls,
        feedback: Feedback,
        known: np.ndarray,
        timeline: Timeline | None,
        friends: sparse.csr_array,
        earlier: np.ndarray | None,
        threads: int,
        random: np.random.Generator,
    ) -> Self:
        """From the `known` entries of the feedback. `earlier` are the `user_vectors` of another fit, to start from."""
        from scoring.methods.items.kernels.shortlist import DISLIKED, LIKED, NEUTRAL

        # One matrix carries all that is needed of an entry.
        opinion = np.select([feedback.liked, feedback.disliked], [np.int8(LIKED), np.int8(DISLIKED)], np.int8(NEUTRAL))
        marks = feedback.matrix(opinion * known).tocsc()
        marks.eliminate_zeros()
        counts = np.diff(marks.indptr)
        head = max(int((counts >= FEWEST_RATERS).sum()), min(int((counts > 0).sum()), SMALL_CATALOGUE))
        trends = timeline.trends(feedback, known) if timeline else None
        present = trends.popularity.mean(axis=0) if trends else counts
        order = np.argsort(-present, kind="stable")[: max(head, np.count_nonzero(counts > 1))].astype(np.int32)
        marks = marks[:, order]
        raters, has, opinions = marks.T.astype(bool), marks.tocsr().astype(bool), marks[:, :head].tocsr()
        popularity, activity = sizes(raters), sizes(has)
        links = friends + friends.T
        user_vectors, item_vectors = embed(has[:, :head], links, earlier, threads, random)
        mean_over_raters = scaled(raters[:head], 1 / popularity[:head])
        signals = cls(
            order=order,
            has=has,
            opinions=opinions,
            raters=raters,
            friends=friends,
            links=links,
            similar=_similar_items(raters, has, head, threads),
            user_vectors=user_vectors,
            item_vectors=item_vectors,
            circles=unit(scaled(links, columns=reserve(links)) @ user_vectors),
            ease=ease(scaled(has[:, : min(head, EASE_ITEMS)], (activity + 10) ** -0.25)),
            item_facts=np.stack(
                [
                    np.log(popularity[:head] / max(has.nnz, 1)),
                    mean_over_raters @ np.log1p(activity),
                    mean_over_raters @ np.log1p(sizes(links)),
                    ((opinions == LIKED).sum(axis=0) + 3) / (popularity[:head] + 5),
                    np.log(np.linalg.norm(item_vectors, axis=1) + 1e-4),
                ],
                dtype=np.float32,
            ),
            user_facts=np.column_stack(
                [
                    np.log1p(activity),
                    np.log1p(sizes(links)),
                    scaled(has, 1 / (activity + 0.01)) @ np.log(popularity),
                ]
            ),
            owner=feedback.owner[order[:head]],
            hidden=feedback.hidden[order[:head]],
        )
        return signals._following(trends, feedback) if trends else signals

    def _following(self, trends: Trends, feedback: Feedback) -> Self:
        head = self.order[: len(self.owner)]
        heats = ((trends.popularity[:, head] + 1) / (sizes(self.raters)[: len(head)] + 1)).astype(np.float32)
        says = feedback.matrix(trends.says)[:, self.order]
        says.eliminate_zeros()
        says.sort_indices()
        return replace(
            self,
            item_facts=np.vstack([np.log(heats), self.item_facts]),
            user_facts=np.column_stack([self.user_facts, np.log(trends.idle + 0.01)]),
            heat=heats.mean(axis=0),
            says=says.data,
        )

    def shortlists(self, users: np.ndarray, newcomers: bool) -> Shortlists:
        from scoring.methods.items.kernels import advisers
        from scoring.methods.items.kernels import shortlist as kernel

        profiles = (self.has if self.says is None else with_values(self.has, self.says))[users].astype(np.float32)
        if newcomers:
            profiles = self._borrowed(users, profiles)
        listed, signals, totals, resembles, friends = kernel.shortlists(
            users, Rows.of(profiles), *self._for_kernel, SHORTLIST
        )
        facts = self.item_facts[:, listed].swapaxes(0, 1)
        per_person = np.hstack([self.user_facts[users], np.log(totals + FLOOR)])
        shares = np.log(signals + FLOOR)
        features = [
            shares,
            facts,
            self._linear_scores(users, profiles, listed, np.exp(facts[:, -1])),
            np.broadcast_to(per_person[..., None], (*per_person.shape, SHORTLIST)),
        ]
        resembles[(signals[:, kernel.MOST_SIMILAR] < RESEMBLANCE) | newcomers] = -1
        return Shortlists(
            items=np.where(listed < 0, -1, self.order[listed]),
            first_score=np.where(listed < 0, -np.inf, shares[:, kernel.FIRST]),
            features=np.concatenate(features, axis=1),
            alike_count=np.rint(signals[:, advisers.ALIKE] * totals[:, advisers.ALIKE, None] * (not newcomers)),
            friend_count=signals[:, kernel.FRIENDS],
            friends=friends,
            resembles=np.where(resembles < 0, -1, self.order[resembles]),
        )

    def affinity(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """For any pairs: the product of their vectors, plus the item's share of the people."""
        number = pd.Index(self.order[: len(self.item_vectors)]).get_indexer(items)
        product = np.einsum("pd,pd->p", lookup(self.user_vectors, users), lookup(self.item_vectors, number))
        return product + lookup(sizes(self.raters), number) / self.has.shape[0]

    def _borrowed(self, users: np.ndarray, empty: sparse.csr_array) -> sparse.csr_array:
        """Profiles made of what the network alone puts first."""
        from scoring.methods.items.kernels import shortlist as kernel

        listed, signals, *_ = kernel.shortlists(users, Rows.of(empty), *self._for_kernel, BORROWED)
        scores, (row, slot) = signals[:, kernel.FIRST], np.nonzero(listed >= 0)
        return sparse.csr_array((scores[row, slot] / scores[row, 0], (row, listed[row, slot])), empty.shape)

    def _linear_scores(
        self, users: np.ndarray, profiles: sparse.csr_array, listed: np.ndarray, lengths: np.ndarray
    ) -> np.ndarray:
        """The product and the cosine of the item's vector with the person's and with their circle's, and EASE."""
        own, dense = self.user_vectors[users], len(self.ease)
        coarse = own.copy()
        coarse[:, :-COARSE_AXES] = 0  # the axes come in rising order of importance
        products = np.stack([own, coarse, unit(own), self.circles[users]], axis=1) @ self.item_vectors[listed].swapaxes(
            1, 2
        )
        scores = np.concatenate([products, products[:, 2:] / lengths[:, None]], axis=1)
        eased = np.take_along_axis(profiles[:, :dense] @ self.ease, listed.clip(0, dense - 1), 1) * (listed < dense)
        return np.concatenate([scores, np.arcsinh(100 * eased[:, None]), eased[:, None]], axis=1)

    @cached_property
    def _for_kernel(self) -> tuple[Any, Any]:
        from scoring.methods.items.kernels.advisers import People
        from scoring.methods.items.kernels.shortlist import Items

        popularity, n_users = sizes(self.raters), self.has.shape[0]
        rarity, prior = np.log1p(n_users / (popularity + 1)), 0.3 * popularity[: len(self.owner)] / n_users
        graphs = Rows.of(self.raters, bool), Rows.of(self.links), Rows.of(self.friends)
        timeliness = np.ones_like(prior)
        if self.heat is not None:
            prior, timeliness = TRENDING * self.heat * prior, self.heat**TIMELY
        return (
            People(*graphs, rarity, brevity(self.has), reserve(self.links)),
            Items(Rows.of(self.opinions, np.int8), Rows.of(self.similar), prior, timeliness, self.owner, self.hidden),
        )


def _similar_items(raters: sparse.csr_array, has: sparse.csr_array, head: int, threads: int) -> sparse.csr_array:
    """From each item to the head: the brevity of their common raters, over powers of the two popularities."""
    from scoring.methods.items.kernels.products import largest_products

    popularity = sizes(raters)
    left = Rows.of(scaled(raters, (popularity + 25) ** -0.7))
    right = Rows.of(scaled(has[:, :head], brevity(has), (popularity[:head] + 5) ** -0.27))
    others, values = in_blocks(
        largest_products, np.arange(len(popularity)), left, right, head, SIMILAR_ITEMS, threads=threads
    )
    found = others >= 0
    starts = np.append(0, np.cumsum(found.sum(axis=1))).astype(np.int32)
    return sparse.csr_array((values[found], others[found], starts), (len(popularity), head))

"""The paper's one-way baseline: item-to-item collaborative filtering, with recipients as the items."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from scipy import sparse

from scoring.methods.arithmetic import unit_rows
from scoring.methods.base import Context, Ranker
from scoring.methods.community import Community
from scoring.methods.lists import Lists, merits
from scoring.methods.matches.eligibility import joined, pairs_in
from scoring.methods.matches.history import History
from scoring.methods.matches.market import Market
from scoring.methods.matches.params import MatchParams

NEIGHBOURS = 50
PRODUCTS_PER_BLOCK = 10_000_000


@dataclass(frozen=True)
class ItemCf(Ranker):
    """`score(a, b)` = the sum, over those whom `a` contacted, of the cosine between their senders and those of `b`.

    Where that is 0, the score is the acceptance rate less 1.
    """

    Params = MatchParams

    market: Market
    sent: sparse.csr_array  # this and `alike` end with a stranger's empty row
    alike: sparse.csr_array  # each recipient's cosine with their nearest neighbours

    @classmethod
    def fit(cls, data: Community, params: MatchParams, context: Context) -> Self:
        history = History.of(data, params.pending_days, context.now)
        market, sent = Market.of(data, history, params), history.sent.copy()
        sent.resize(data.n_users + 1, data.n_users + 1)
        received = unit_rows(sent.T.tocsr())
        senders, blocks = received.T.tocsr(), []
        work = np.cumsum(sent.T @ np.diff(sent.indptr)) // PRODUCTS_PER_BLOCK
        for start, stop in pairwise([*np.flatnonzero(np.diff(work, prepend=-1)), len(work)]):
            context.progress(start / len(work), "Comparing recipients")
            blocks.append(_nearest(received[start:stop] @ senders, start))
        return cls(market, sent, sparse.vstack(blocks, format="csr"))

    def rank(self, users: np.ndarray, top: int, threads: int = 1) -> Lists:
        eligibility, sums = self.market.eligibility, (self.sent[users] @ self.alike).tocoo()
        order = np.argsort(-merits(sums.data, sums.col))
        queues = eligibility.queues(sums.col[order], which=sums.row[order])
        found = eligibility.shortlist(users, queues, top, which=np.arange(len(users)))
        user, candidate = pairs_in(users, joined(found, self.market.most_accepting(users, top)))
        scores = self._scores(user, candidate)
        return Lists(user, candidate, scores, {"is_filler": scores <= 0}).best(top)

    def predict(self, users: np.ndarray, candidates: np.ndarray) -> dict[str, np.ndarray]:
        scores = self._scores(users, candidates)
        return {"score": scores, "reply_probability": self.market.acceptance_of(candidates)}

    def report(self) -> dict[str, Any]:
        return self.market.report()

    def _scores(self, users: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        sums = (self.sent[users] * self._alike_to[candidates]).sum(axis=1)
        return np.where(sums > 0, sums, self.market.acceptance_of(candidates) - 1)

    @cached_property
    def _alike_to(self) -> sparse.csr_array:
        return self.alike.T.tocsr()


def _nearest(cosines: sparse.csr_array, first_row: int) -> sparse.csr_array:
    """Keep each row's largest values, other than the person's own."""
    for row, (start, stop) in enumerate(pairwise(cosines.indptr), first_row):
        values = cosines.data[start:stop]
        values[cosines.indices[start:stop] == row] = 0
        if len(values) > NEIGHBOURS:
            values[np.argpartition(values, -NEIGHBOURS)[:-NEIGHBOURS]] = 0
    cosines.eliminate_zeros()
    return cosines.sorted_indices()

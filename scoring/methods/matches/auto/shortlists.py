"""Picks the people worth scoring for each person, so that the work grows with the people and not with their pairs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.cluster.vq import vq

from scoring.methods.lists import places
from scoring.methods.matches.auto.chances import Chances
from scoring.methods.matches.auto.nearness import Nearness
from scoring.methods.matches.eligibility import Eligibility, Queues, joined

SHORTLIST = 1000
LEAST_IN_VIEW = 5000
MOST_GROUPS, LEAST_GROUP = 128, 100
SKETCH = 24  # dimensions in which tastes are compared
PAIRED_VALUES, PER_QUEUE = 4, 250
MEMBERS_AVERAGED = 200


def taste_groups(chances: Chances, random: np.random.Generator) -> np.ndarray:
    """A group per person, by a few rounds of k-means on a sketch of their tastes."""
    shares = chances.traits.shares[:-1]
    n = shares.shape[0]
    if n <= SHORTLIST:
        return np.zeros(n, np.int16)
    table = chances.sides[0].table + chances.sides[1].table
    directions = random.normal(size=(len(table), SKETCH)) * np.sqrt(shares.mean(axis=0))[:, None]
    # A trace of noise splits up people of one taste, so that spreading can show them different people.
    sketches = shares @ (table @ directions) + random.normal(0, 1e-3, (n, SKETCH))
    groups = vq(sketches, sketches[random.choice(n, min(MOST_GROUPS, n // LEAST_GROUP), replace=False)])[0]
    for _ in range(4):
        _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        groups = vq(sketches, sparse.csr_array((1 / sizes[groups], (groups, np.arange(n)))) @ sketches)[0]
    return groups.astype(np.int16)


@dataclass(frozen=True)
class Shortlists:
    """The first thousand eligible in the order that suits a person's group, then some by paired values and circles."""

    chances: Chances
    nearness: Nearness | None
    eligibility: Eligibility
    groups: np.ndarray
    spread: float
    seed: int

    def of(self, users: np.ndarray) -> np.ndarray:
        n = len(self.groups)
        shortlist = np.empty((len(users), min(SHORTLIST, n)), np.int32)
        for group in np.unique(self.groups[users]):
            rows = self.groups[users] == group
            shortlist[rows] = self.eligibility.shortlist(users[rows], self._queue(group), shortlist.shape[1])
        further = (
            self.eligibility.shortlist(users, queues, PER_QUEUE, which[users]) for queues, which in self._further
        )
        return joined(shortlist, *further) if self._further else shortlist

    def _queue(self, group: int) -> Queues:
        if group not in self._queues:
            chances, n = self.chances, len(self.groups)
            members = np.flatnonzero(self.groups == group)
            members = members[:: len(members) // MEMBERS_AVERAGED + 1]
            typical = chances.features @ np.column_stack(
                [chances.tastes(members, s).mean(axis=0) for s in chances.sides]
            )
            logits = (side.own[members].mean() + side.theirs + typical[:, k] for k, side in enumerate(chances.sides))
            # To spread exposure among very many, each group looks first at its own random share of them.
            is_in_view = np.random.default_rng([self.seed, group]).random(n) < (LEAST_IN_VIEW / n) ** self.spread
            self._queues[group] = self.eligibility.queues(np.argsort(-(chances.score(*logits)[:n] + is_in_view)))
        return self._queues[group]

    @cached_property
    def _queues(self) -> dict[int, Queues]:
        return {}

    @cached_property
    def _further(self) -> list[tuple[Queues, np.ndarray]]:
        """More queues, each set with the one that each person takes. Among few people, the first has everyone."""
        further = []
        if len(self.groups) > SHORTLIST and len(self.chances.overlap):
            queues, sought = self._paired()
            further += [(queues, values) for values in sought.T]
        if len(self.groups) > SHORTLIST and self.nearness:
            districts = self.nearness.districts(PER_QUEUE)
            order = np.argsort(-self.chances.score(*(side.theirs[:-1] for side in self.chances.sides)), kind="stable")
            further.append((self.eligibility.queues(order, districts[order]), districts))
        return further

    def _paired(self) -> tuple[Queues, np.ndarray]:
        """A queue per value offered and per value wanted, and each person's shortest few of the queues they seek."""
        wants, offers = self.chances.overlap.wants, self.chances.overlap.offers
        holder, value = sparse.hstack([offers, wants], format="csr").nonzero()
        order = np.lexsort((-self.chances.sides[1].theirs[holder], -np.bincount(holder)[holder]))
        seeker, wanted = sparse.hstack([wants, offers], format="csr").nonzero()
        rarest = np.lexsort((np.bincount(value)[wanted], seeker))
        seeker, wanted, place = seeker[rarest], wanted[rarest], places(seeker[rarest])
        sought = np.full((len(self.groups), PAIRED_VALUES), -1)
        kept = place < PAIRED_VALUES
        sought[seeker[kept], place[kept]] = wanted[kept]
        return self.eligibility.queues(holder[order], value[order]), sought

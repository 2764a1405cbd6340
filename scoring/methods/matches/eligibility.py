"""Who may be shown to whom, for everyone at once: the conditions as arrays, and the pairs that are ruled out."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from scoring.methods.community import Community
from scoring.methods.matches.cells import number_in
from scoring.methods.matches.columns import column_of, memberships, parsed, side_by_side
from scoring.methods.matches.conditions import Condition, RangeCondition, ValueCondition
from scoring.methods.matches.history import links


@dataclass(frozen=True)
class Eligibility:
    active: np.ndarray
    ruled_out: sparse.csr_array  # blocks and contacts, both ways
    # Only people of one circle can agree where they must. -1 is for those who can meet nobody's conditions.
    circle: np.ndarray
    named: sparse.csr_array  # people by the values of all value conditions
    held: sparse.csr_array
    value_bits: np.ndarray  # per value, the bit of its condition
    must_meet: np.ndarray  # per person, the bits of the conditions in which the other must hold a named value
    must_avoid: np.ndarray
    ranges: np.ndarray  # people by range conditions by (low, high, own number)

    @classmethod
    def of(cls, data: Community, conditions: list[Condition]) -> Self:
        profiles, n = data.profiles, data.n_users
        circle, must_meet, must_avoid = np.zeros(n, np.int64), np.zeros(n, np.int64), np.zeros(n, np.int64)
        complete = np.ones(n, bool)
        all_named, all_held, value_bits = [], [], []
        for place, condition in enumerate(c for c in conditions if isinstance(c, ValueCondition)):
            own, theirs = column_of(profiles, condition.column), column_of(profiles, condition.attribute)
            labels, (named, held) = memberships((own, condition.named), (theirs, condition.held))
            (must_avoid if condition.avoid else must_meet)[~parsed(own, condition.is_waived)] |= 1 << place
            if not condition.is_wish and not condition.apart:
                complete &= held.sum(axis=1) > 0
                if not condition.avoid:
                    circle = pd.factorize(circle * (n + len(labels)) + _linked_by_values(held))[0]
            all_named.append(named)
            all_held.append(held)
            value_bits += [1 << place] * len(labels)
        ranges = [_range(profiles, c) for c in conditions if isinstance(c, RangeCondition)]
        return cls(
            active=data.users["active"].to_numpy(),
            ruled_out=_ruled_out(data),
            circle=np.where(complete, circle, -1).astype(np.int32),
            named=side_by_side(all_named, n),
            held=side_by_side(all_held, n),
            value_bits=np.array(value_bits, np.int64),
            must_meet=must_meet,
            must_avoid=must_avoid,
            ranges=np.stack(ranges, axis=1) if ranges else np.zeros((n, 0, 3)),
        )

    def shortlist(self, users: np.ndarray, order: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """(user, candidate) pairs: for each user, the first `count` eligible people of one shared order."""
        order = order[np.argsort(self.circle[order], kind="stable")]
        starts, ends = (np.searchsorted(self.circle[order], self.circle[users], side) for side in ("left", "right"))
        user, place = self.first_eligible(users, order, starts, ends, count)
        return user, order[place]

    def first_eligible(
        self, users: np.ndarray, people: np.ndarray, starts: np.ndarray, ends: np.ndarray, count: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """(user, place) pairs: for each user, where the first `count` eligible of `people[start:end]` stand."""
        from scoring.methods.matches.kernels import walk

        rows = tuple(_rows(matrix) for matrix in (self.ruled_out, self.named, self.held))
        demands = tuple(_frozen(array) for array in (self.value_bits, self.must_meet, self.must_avoid))
        places = walk(
            *(_frozen(array, np.int32) for array in (users, people, starts, ends, self.circle)),
            _frozen(self.active),
            *rows,
            demands,
            _frozen(self.ranges),
            count,
        )
        return np.repeat(users, (places >= 0).sum(axis=1)), places[places >= 0]


def distinct_pairs(shortlists: list[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    """Several sets of (user, candidate) pairs as one, sorted."""
    keys = np.sort(np.concatenate([(user.astype(np.int64) << 32) + candidate for user, candidate in shortlists]))
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return (keys >> 32).astype(np.int32), keys.astype(np.int32)


def _frozen(array: np.ndarray, dtype: type | None = None) -> np.ndarray:
    """A read-only view, as arrays loaded from a file are, so that the kernel is compiled for one signature only."""
    view = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view


def _rows(matrix: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    return _frozen(matrix.indptr, np.int32), _frozen(matrix.indices, np.int32)


def _linked_by_values(held: sparse.csr_array) -> np.ndarray:
    """A number per person, equal for any two who are joined by a chain of shared values."""
    graph = sparse.block_array([[None, held], [held.T, None]])
    return connected_components(graph, directed=False)[1][: held.shape[0]]


def _range(profiles: pd.DataFrame, condition: RangeCondition) -> np.ndarray:
    bounds = parsed(column_of(profiles, condition.column), condition.bounds)
    return np.column_stack([bounds, parsed(column_of(profiles, condition.attribute), number_in)])


def _ruled_out(data: Community) -> sparse.csr_array:
    pairs = np.concatenate([data.contacts[["sender", "recipient"]], data.blocks[["user", "other"]]])
    one_way = links(pairs[:, 0], pairs[:, 1], data.n_users).astype(bool)
    return one_way + one_way.T

"""Interaction strength: Eq. 8-17 of *Research on Relationship Strength under Personalized Recommendation Service*."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from scoring.methods.arithmetic import ratio, rows_of, with_values
from scoring.methods.community import Community
from scoring.methods.fields.placement import Placement
from scoring.methods.ties.network import row_maxima
from scoring.methods.ties.regions import Region


@dataclass(frozen=True)
class Activity:
    """The interactions between different people, a row each, in order of the pairs that they fall into."""

    pairs: sparse.csr_array  # people by people; a pair's number is the place of its entry
    starts: np.ndarray  # each pair's first row, and the end of the last
    source: np.ndarray  # each row's position in the table
    user: np.ndarray
    pair: np.ndarray
    type: np.ndarray  # a number for each type
    document: np.ndarray  # one past the last document, for an interaction with none
    count: np.ndarray

    @classmethod
    def of(cls, data: Community, counts: sparse.csr_array) -> Self:
        user, other, count = (data.interactions[name].to_numpy() for name in ("user", "to_user", "count"))
        keys = user.astype(np.int64) * data.n_users + other
        source = np.argsort(keys, kind="stable")
        source = source[((user != other) & (count != 0))[source]]
        starts = np.flatnonzero(np.diff(keys[source], prepend=-1, append=-2))
        types, _ = pd.factorize(data.interactions["type"])
        documents = data.interaction_documents[source]
        return cls(
            counts,
            starts,
            source,
            user[source],
            np.repeat(np.arange(counts.nnz), np.diff(starts)),
            types[source],
            np.where(documents < 0, len(data.documents), documents),
            count[source].astype(float),
        )

    def per_pair(self, values: np.ndarray) -> sparse.csr_array:
        """The sum of `values`, given by row, for each pair."""
        return with_values(self.pairs, np.bincount(self.pair, values).astype(float))

    def per_pair_and_field(self, region: Region, values: np.ndarray) -> sparse.csr_array:
        """The sum of `values`, given by row, over each pair's interactions in this region of each field."""
        shape = (self.pairs.nnz, region.members.shape[0])
        return sparse.csr_array((values, self.document, self.starts), shape) @ region.members

    def topics(self, fields: Placement | None) -> np.ndarray:
        """Each row's best field. After the fields come two more topics: being in none, and having no document."""
        if fields is None:
            return np.zeros_like(self.user)
        return np.append(fields.best(slice(None)), len(fields.names) + 1)[self.document]

    def alike(self, kinds: np.ndarray) -> np.ndarray:
        """By row, how many interactions of the same kind its user began."""
        groups = pd.factorize(kinds.astype(np.int64) * self.pairs.shape[0] + self.user)[0]
        return np.bincount(groups, self.count)[groups]


def habit_weights(activity: Activity) -> np.ndarray:
    """Eq. 10-12, by row: `WIH = n_type / S * log(S / (n_type + 1))`, `S` being all the interactions the user began."""
    total, same_type = activity.pairs.sum(axis=1)[activity.user], activity.alike(activity.type)
    return same_type / total * _floored_log(total / (same_type + 1), total)


def field_weights(activity: Activity, region: Region) -> np.ndarray:
    """Eq. 8-9, people by fields: `WIF = n_field / n_all_fields * log((S + 1) / (people_field + 1))`.

    `n` counts the user's interactions in this region, and `people_field` their distinct recipients.
    """
    found = activity.per_pair_and_field(region, activity.count)
    shape, cells = (activity.pairs.shape[0], found.shape[1]), (rows_of(activity.pairs)[rows_of(found)], found.indices)
    interactions, people = (sparse.coo_array((n, cells), shape).toarray() for n in (found.data, np.sign(found.data)))
    total = activity.pairs.sum(axis=1)[:, None]
    shares = ratio(interactions, interactions.sum(axis=1, keepdims=True))
    return shares * _floored_log((total + 1) / (people + 1), total)


def interaction_strength(activity: Activity, regions: list[Region], by_field: bool, by_habit: bool) -> sparse.csr_array:
    """Eq. 14-16: `IS' = sum over regions, types and fields of gamma * WIH * WIF * count(i -> j, type, field)`."""
    values = activity.count * (habit_weights(activity) if by_habit else 1)
    users, strength = rows_of(activity.pairs), np.zeros(activity.pairs.nnz)
    for region in regions:
        found = activity.per_pair_and_field(region, values)
        pair = rows_of(found)
        weights = field_weights(activity, region)[users[pair], found.indices] if by_field else 1
        strength += region.weight * np.bincount(pair, found.data * weights, len(strength))
    return with_values(activity.pairs, strength)


def relative(strength: sparse.csr_array) -> sparse.csr_array:
    """Each person's values over their largest. `IS'` has no bound, and would otherwise drown the other parts."""
    users = rows_of(strength)
    return with_values(strength, ratio(strength.data, row_maxima(users, strength.data, strength.shape[0])[users]))


def _floored_log(values: np.ndarray, total: np.ndarray) -> np.ndarray:
    # Eq. 11 is negative for someone who only ever likes, which would put their closest friend last.
    return np.log(np.maximum(values, 1 + ratio(1, total)))

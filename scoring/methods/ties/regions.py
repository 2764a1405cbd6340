"""The activity fields' regions, as tie strength reads them."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from scoring.methods.community import Community
from scoring.methods.fields.placement import BOUNDARY, POSITIVE, Placement


@dataclass(frozen=True)
class Region:
    """Which documents lie in one region of each field.

    `members` has a row per document and a column per field, and one more of each: interactions with no document
    take the last row, and count in the positive region of the last column, a field of their own.
    """

    weight: float
    members: sparse.csr_array


def three_way(data: Community, fields: Placement | None) -> list[Region]:
    """The positive and boundary regions, weighted by Eq. 17: `g1 = (1 + alpha) / (1 + 2 alpha + beta)`, `1 - g1`."""
    if fields is None:
        return _without_fields(data)
    gamma = (1 + fields.alpha) / (1 + 2 * fields.alpha + fields.beta)
    return [
        Region(gamma, _members(fields.regions == POSITIVE, textless=True)),
        Region(1 - gamma, _members(fields.regions == BOUNDARY, textless=False)),
    ]


def two_way(data: Community, fields: Placement | None) -> list[Region]:
    """Each document in its single best field, and no boundary. A document with no known word has no best field."""
    if fields is None:
        return _without_fields(data)
    best = fields.scores.argmax(axis=1)[:, None] == np.arange(len(fields.names))
    return [Region(1, _members(best & (fields.scores > 0), textless=True))]


def _members(inside: np.ndarray, textless: bool) -> sparse.csr_array:
    members = np.pad(inside, (0, 1))
    members[-1, -1] = textless
    return sparse.csr_array(members).astype(float)


def _without_fields(data: Community) -> list[Region]:
    return [Region(1, sparse.csr_array(np.ones((len(data.documents) + 1, 1))))]

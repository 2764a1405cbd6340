"""Finds the splits that the contacts plainly show, as when mentors only ever write to mentees."""

from itertools import islice

import numpy as np
from scipy import sparse

from scoring.methods.arithmetic import ratio
from scoring.methods.matches.attributes import Attributes
from scoring.methods.matches.cells import values_of
from scoring.methods.matches.conditions import Splits
from scoring.methods.matches.params import MOST_ENTRIES

MOST_GROUPS = 12  # an attribute with more values splits nobody. Convention
# No contact where chance would give 12 happens by luck once in 160,000 times.
LEAST_EXPECTED = 12
STRAY_SHARE = 0.01  # of the expected contacts. Convention
LEAST_PEOPLE = 3  # a group's habit is not that of one or two of its members. Convention


def find_splits(attributes: Attributes, sent: sparse.csr_array) -> Splits:
    """Pairs of values with next to no contact either way, although people mixing freely would have had many."""
    degrees = sent.sum(axis=0) + sent.sum(axis=1)
    splits = {}
    for column in attributes.columns:
        if column.numeric or len(column.labels) > MOST_GROUPS:
            continue
        held = attributes.held[:, column.values].toarray().astype(np.float32)
        held[held.sum(axis=1) > 1] = 0
        apart = _apart(held.T @ (sent @ held), (degrees > 0) @ held >= LEAST_PEOPLE)
        if apart.any():
            values = np.array([values_of(label)[0] for label in column.labels])
            splits[column.name] = {own: values[row].tolist() for own, row in zip(values.tolist(), apart, strict=True)}
    return dict(islice(splits.items(), MOST_ENTRIES))


def _apart(table: np.ndarray, is_group: np.ndarray) -> np.ndarray:
    both_ways = table + table.T
    ends = both_ways.sum(axis=1)
    expected = ratio(np.outer(ends, ends), ends.sum())
    unused = (both_ways <= STRAY_SHARE * expected) & np.outer(is_group, is_group)
    # The diagonal counts each contact twice. If no group contacts itself, that is one finding with pooled evidence.
    within = expected.diagonal() / 2
    np.fill_diagonal(expected, within.sum() if unused.diagonal()[is_group].all() else within)
    return unused & (expected >= LEAST_EXPECTED)

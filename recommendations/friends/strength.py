"""Tie strength for pairs that no stored list holds, worked out from the run's fitted method."""

from collections.abc import Sequence

import numpy as np

from scoring.models import Run
from scoring.packing import Entry
from scoring.runs import fitted


def entries_for(run: Run, person: int, others: Sequence[int]) -> list[Entry]:
    """An entry for each of `others`, in order. Where the run does not know both people, it is a fallback with score 0."""
    fit = fitted(run)
    user, positions = fit.users.positions([person])[0], fit.users.positions(others)
    known = np.flatnonzero((positions >= 0) & (positions != user) & (user >= 0))
    described = fit.method.describe(np.full(len(known), user), positions[known])
    columns = {name: values.tolist() for name, values in described.numbers.items()}
    entries = [Entry(other, 0.0, {}, fallback=True) for other in others]
    for row, (place, score) in enumerate(zip(known, described.score.tolist(), strict=True)):
        entries[place] = Entry(others[place], score, {name: values[row] for name, values in columns.items()})
    return entries

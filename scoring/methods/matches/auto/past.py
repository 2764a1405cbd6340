"""The history as it stood at earlier moments, with what came next: honest examples to learn from."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from scoring.methods.arithmetic import entries
from scoring.methods.community import Community
from scoring.methods.matches.history import History, ages, end_of

MOST_REHEARSALS, FOLDS = 16, 10
CONTACT_BUDGET = 400_000  # contacts read over all rehearsals
LEAST_OLD_SHARE = 0.25


@dataclass(frozen=True)
class Past:
    contacts: History
    # One entry per interaction.
    writer: np.ndarray
    reader: np.ndarray
    count: np.ndarray
    age: np.ndarray

    @classmethod
    def of(cls, data: Community, contacts: History) -> Self:
        rows = data.interactions.loc[lambda table: table["user"] != table["to_user"]]
        writer, reader, count = (rows[name].to_numpy() for name in ("user", "to_user", "count"))
        # A rehearsal cuts both tables at one moment, so they share a clock, unless no contact has a time.
        end = contacts.end if np.isfinite(contacts.age).any() else end_of(rows["time"], contacts.end)
        return cls(contacts, writer, reader, count, ages(rows["time"], end))

    def rehearsals(self, random: np.random.Generator) -> list[tuple[np.ndarray, float]]:
        """For each, the contacts to predict and how many days ago it takes place: by time if possible, else by pair."""
        count = int(np.clip(CONTACT_BUDGET // len(self.contacts), 1, MOST_REHEARSALS))
        return list(self._by_time(count)) or list(self._by_pair(min(count, FOLDS), random))

    def before(self, is_asked: np.ndarray, days_ago: float) -> tuple[Self, History]:
        """What was known then, with no trace of the pairs that are asked about; and those pairs' contacts."""
        known = self.contacts.take(~is_asked & (self.contacts.age >= days_ago))
        asked = self.contacts.take(is_asked)
        asked = asked.take(entries(known.sent, asked.recipient, asked.sender) == 0)
        rows = (self.age >= days_ago) & (entries(asked.sent + asked.sent.T, self.writer, self.reader) == 0)
        interactions = (self.writer[rows], self.reader[rows], self.count[rows], self.age[rows] - days_ago)
        return type(self)(replace(known, age=known.age - days_ago), *interactions), asked

    def _by_time(self, count: int) -> Iterator[tuple[np.ndarray, float]]:
        age = self.contacts.age
        timed = age[np.isfinite(age)]
        old_share = (timed >= self.contacts.pending_days).sum() / len(age)
        if old_share < LEAST_OLD_SHARE or np.unique(timed, return_counts=True)[1].max() > len(timed) / 2:
            return
        # Reach back beyond the pending contacts, as only older ones show how many are answered in the end.
        reach = min(0.85, max(0.1 * count, (timed < self.contacts.pending_days).mean() + 0.1))
        cuts = np.unique(np.quantile(timed, np.linspace(reach, 0, count, endpoint=False), method="higher"))
        for start, cut in zip([0, *cuts], cuts, strict=False):
            yield (age >= start) & (age < cut), float(cut)

    def _by_pair(self, count: int, random: np.random.Generator) -> Iterator[tuple[np.ndarray, float]]:
        """A tenth of the pairs, and all contacts of one person in twenty, who thus stands for a newcomer."""
        contacts = self.contacts
        pair_fold, person_fold = contacts.folds(FOLDS, random), random.integers(2 * FOLDS, size=contacts.n_users)
        for fold in range(count):
            is_new = person_fold == fold
            yield (pair_fold == fold) | is_new[contacts.sender] | is_new[contacts.recipient], 0

"""Contacts and interactions as they stood at earlier moments, with the contacts that came next."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from scoring.methods.arithmetic import entries
from scoring.methods.community import Community
from scoring.methods.matches.history import History, ages, end_of

# Each fold costs a fit of the features, so together they read a limited number of contacts. Bound
CONTACTS_READ, MOST_FOLDS = 400_000, 16
PAIR_FOLDS = 10  # without times. Convention
# Folds go by time only if this share of the contacts is past the pending days, and so shows how they end. Convention
LEAST_OLD_SHARE = 0.25
# They then hold out this share of the latest contacts each, and no more than the second in all. Tuned
SHARE_PER_FOLD, MOST_HELD_OUT = 0.1, 0.85


class Fold(NamedTuple):
    is_held_out: np.ndarray  # per contact
    days_ago: float  # when the fold's past ends


@dataclass(frozen=True)
class Activity:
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
        # A fold cuts both tables at one moment, so they share a clock, unless no contact has a time.
        end = contacts.end if np.isfinite(contacts.age).any() else end_of(rows["time"], contacts.end)
        return cls(contacts, writer, reader, count, ages(rows["time"], end))

    def folds(self, random: np.random.Generator) -> list[Fold]:
        """By time if possible, else by pair."""
        count = int(np.clip(CONTACTS_READ // len(self.contacts), 1, MOST_FOLDS))
        return list(self._by_time(count)) or list(self._by_pair(min(count, PAIR_FOLDS), random))

    def split(self, fold: Fold) -> tuple[Self, History]:
        """What had been sent by then, with no trace of the held-out pairs; and those pairs' contacts.

        A reply has no time of its own, so an earlier contact keeps its reply, even one that came later.
        """
        is_held_out, days_ago = fold
        known = self.contacts.take(~is_held_out & (self.contacts.age >= days_ago))
        known = replace(known, returned=entries(known.sent, known.recipient, known.sender) > 0)
        held_out = self.contacts.take(is_held_out)
        # A contact the other way would give the reply away, and so would the pair's messages.
        held_out = held_out.take(entries(known.sent, held_out.recipient, held_out.sender) == 0)
        gives_away = entries(held_out.sent + held_out.sent.T, self.writer, self.reader) > 0
        rows = (self.age >= days_ago) & ~gives_away
        interactions = (self.writer[rows], self.reader[rows], self.count[rows], self.age[rows] - days_ago)
        return type(self)(replace(known, age=known.age - days_ago), *interactions), held_out

    def _by_time(self, count: int) -> Iterator[Fold]:
        age, pending_days = self.contacts.age, self.contacts.pending_days
        timed = age[np.isfinite(age)]
        if (timed >= pending_days).sum() / len(age) < LEAST_OLD_SHARE:
            return
        _, at_each_moment = np.unique(timed, return_counts=True)
        if at_each_moment.max() > len(timed) / 2:
            return
        # Reach back beyond the pending contacts, as only older ones show how many are answered in the end.
        beyond_pending = (timed < pending_days).mean() + SHARE_PER_FOLD
        reach = min(MOST_HELD_OUT, max(SHARE_PER_FOLD * count, beyond_pending))
        cuts = np.unique(np.quantile(timed, np.linspace(reach, 0, count, endpoint=False), method="higher"))
        for start, cut in zip([0, *cuts], cuts, strict=False):
            yield Fold((age >= start) & (age < cut), float(cut))

    def _by_pair(self, count: int, random: np.random.Generator) -> Iterator[Fold]:
        """A tenth of the pairs, and all contacts of one person in twenty, who thus stands for a newcomer."""
        contacts = self.contacts
        pair_fold = contacts.folds(PAIR_FOLDS, random)
        person_fold = random.integers(2 * PAIR_FOLDS, size=contacts.n_users)
        for number in range(count):
            is_new = person_fold == number
            yield Fold((pair_fold == number) | is_new[contacts.sender] | is_new[contacts.recipient], 0)

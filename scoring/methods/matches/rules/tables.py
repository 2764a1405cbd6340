"""Steps 1 to 3 of the two-way rules: a table per attribute, and each sender value's best recipient value."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from scoring.methods.arithmetic import ratio
from scoring.methods.matches.attributes import Attributes
from scoring.methods.matches.history import History
from scoring.methods.stored_names import stored

Criterion = Literal["SA", "RA", "SR"]


@stored("matches.lookup_table")
@dataclass(frozen=True)
class LookupTable:
    """Sender values by recipient values."""

    contacts: np.ndarray
    positives: np.ndarray
    recipients: np.ndarray  # the different people who received those contacts

    @classmethod
    def for_each(cls, attributes: Attributes, history: History) -> list[Self]:
        """A contact counts once in the cell of each pair of values that its two people hold."""
        outcomes = (history.sent, history.take(history.positive).sent)
        tables = []
        for column in attributes.columns:
            held = attributes.held[:, column.values].astype(float)
            received, accepted = (held.T @ sent for sent in outcomes)  # sender values by recipients
            counts = (by_recipient @ held for by_recipient in (received, accepted, received.sign()))
            tables.append(cls(*(table.toarray().astype(np.int64) for table in counts)))
        return tables

    def success_rates(self, min_support: int) -> np.ndarray:
        """NaN where there are too few contacts to say."""
        return np.where(self.contacts >= min_support, ratio(self.positives, self.contacts), np.nan)

    def best_values(self, criterion: Criterion, min_support: int) -> np.ndarray:
        """Per sender value, the recipient value that it contacts most (SA), that contacts it most (RA), or that
        says yes to it most often (SR); -1 if there is none.
        """
        merit = {"SA": self.contacts, "RA": self.contacts.T, "SR": self.success_rates(min_support)}[criterion]
        merit = np.nan_to_num(merit)
        return np.where(merit.max(axis=1) > 0, merit.argmax(axis=1), -1)

    def weighted_lifts(self, best: np.ndarray) -> np.ndarray:
        """Eq. 1-2: the number of values * the share of a sender value's contacts that go to its best value."""
        to_best = np.where(best >= 0, self.contacts[np.arange(len(best)), best], 0)
        return len(best) * ratio(to_best, self.contacts.sum(axis=1))

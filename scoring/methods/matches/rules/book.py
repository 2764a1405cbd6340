"""The rules that were found, in a form that pages can read."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from scoring.methods.arithmetic import lookup
from scoring.methods.matches.attributes import Attributes
from scoring.methods.matches.columns import row_of
from scoring.methods.stored_names import stored


@stored("matches.rulebook")
@dataclass(frozen=True)
class Rulebook:
    """Rules are numbered by falling number of senders."""

    rule_of: np.ndarray  # per person; -1 for none
    conditions: sparse.csr_array  # rules by sender values
    best: np.ndarray  # per sender value, the recipient value that a condition binds it to
    contacts: np.ndarray  # per rule, those that satisfy it
    positives: np.ndarray

    def __len__(self) -> int:
        return len(self.contacts)

    @property
    def senders(self) -> np.ndarray:
        return np.bincount(self.rule_of[self.rule_of >= 0], minlength=len(self))

    def wanted(self, rule: int) -> np.ndarray:
        """The values that a recipient must hold."""
        return self.best[row_of(self.conditions, rule)]

    def describe(self, rule: int, attributes: Attributes) -> list[tuple[str, str, str]]:
        """Each condition's attribute, sender value and recipient value."""
        values = row_of(self.conditions, rule)
        return [(*attributes.describe(value), attributes.describe(self.best[value])[1]) for value in values]

    def are_satisfied(self, attributes: Attributes, senders: np.ndarray, recipients: np.ndarray) -> np.ndarray:
        """For each pair, whether the sender has a rule and the recipient fits it."""
        rules = lookup(self.rule_of, senders, -1)
        satisfied = (rules >= 0) & (recipients >= 0)
        pair, value = self.conditions[rules[satisfied]].nonzero()
        if len(pair):
            asked = np.flatnonzero(satisfied)[pair]
            satisfied[asked[~attributes.held[recipients[asked], self.best[value]]]] = False
        return satisfied

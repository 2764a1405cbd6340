"""Reads a run of the two-way rules. The page and the API both come through here."""

import math
from typing import Any

import numpy as np

from recommendations.matches.wording import in_use, rule_sentence
from scoring.methods.matches.params import MatchParams
from scoring.methods.matches.privacy import LEAST_GROUP
from scoring.models import Run
from scoring.runs import fitted
from socialrec.accounts.policy import Policy


class RuleReader:
    """An attribute that has been switched off since the run is left out, and so is every rule that names it.

    A rate over a few people is as good as each one's own, so it is only for those who may see reply rates.
    """

    def __init__(self, run: Run, params: MatchParams, policy: Policy) -> None:
        self.least_people = 0 if policy.sees_reply_rates else LEAST_GROUP
        self._method = fitted(run).method
        self._all = self._method.market.attributes
        self.attributes = [column.name for column in in_use(run, params)]
        self.min_support: int = self._method.min_support

    def rules(self, count: int, offset: int = 0) -> list[dict[str, Any]]:
        """Those with the most senders first."""
        book, is_off = self._method.book, np.array([c.name not in self.attributes for c in self._all.columns], bool)
        is_of_few = np.minimum(book.senders, self._method.recipients) < self.least_people
        is_withheld = (book.conditions @ is_off[self._all.owners]) | is_of_few
        shown = np.flatnonzero(~is_withheld)[offset : offset + count]
        return [self._rule(rule, senders) for rule, senders in zip(shown, book.senders[shown].tolist(), strict=True)]

    def table(self, attribute: str, most_values: int | None = None) -> dict[str, Any]:
        """Sender values by recipient values. A rate over few contacts is withheld: it could give a reply away."""
        place = [column.name for column in self._all.columns].index(attribute)
        table, column = self._method.tables[place], self._all.columns[place]
        labels, is_group = column.labels, self._all.held[:, column.values].sum(axis=0) >= self.least_people
        busiest = np.argsort(-table.contacts.sum(axis=0) - table.contacts.sum(axis=1), kind="stable")
        shown = np.sort(busiest[is_group[busiest]][:most_values])
        is_open = table.recipients >= self.least_people
        rates = np.where(is_open, table.success_rates(self.min_support), np.nan)[np.ix_(shown, shown)].tolist()
        best = table.best_values(self._method.criterion, self.min_support)
        best = np.where(is_group[best] & is_open[np.arange(len(best)), best], best, -1)
        return {
            "attribute": attribute,
            "values": [labels[value] for value in shown],
            "left_out": len(labels) - len(shown),
            "contacts": table.contacts[np.ix_(shown, shown)].tolist(),
            "success_rates": [[None if math.isnan(rate) else rate for rate in row] for row in rates],
            "best": [labels[value] if value >= 0 else None for value in best[shown]],
            "weighted_lifts": table.weighted_lifts(best)[shown].tolist(),
        }

    def _rule(self, rule: int, senders: int) -> dict[str, Any]:
        book = self._method.book
        conditions, rate = book.describe(rule, self._all), float(book.positives[rule] / book.contacts[rule])
        return {
            "sentence": rule_sentence(conditions),
            "conditions": [dict(zip(("attribute", "sender", "recipient"), row, strict=True)) for row in conditions],
            "senders": senders,
            "support": int(book.contacts[rule]),
            "success_rate": rate,
            "lift": rate / self._method.market.success_rate,
        }

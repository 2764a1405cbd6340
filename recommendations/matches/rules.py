"""Reads a run of the two-way rules. The page and the API both come through here."""

from typing import TYPE_CHECKING, Any

from recommendations.matches.wording import in_use, rule_sentence
from scoring.methods.matches.params import MatchParams
from scoring.methods.matches.privacy import LEAST_GROUP
from scoring.models import Run
from scoring.runs.current import fitted
from socialrec.accounts.policy import Policy

if TYPE_CHECKING:
    from scoring.methods.matches.rules.method import Rules

CONDITION = ("attribute", "sender", "recipient")


class RuleReader:
    """An attribute that has been switched off since the run is left out, and so is every rule that names it.

    A rate over a few people is as good as each one's own, so it is only for those who may see reply rates.
    """

    def __init__(self, run: Run, params: MatchParams, policy: Policy) -> None:
        self.least_people = 0 if policy.sees_reply_rates else LEAST_GROUP
        self._method: Rules = fitted(run).method
        self.attributes = [column.name for column in in_use(self._method, params)]
        self.min_support = self._method.min_support

    def rules(self, count: int, offset: int = 0) -> list[dict[str, Any]]:
        """Those with the most senders first."""
        return [
            row._asdict()
            | {
                "sentence": rule_sentence(row.conditions),
                "conditions": [dict(zip(CONDITION, condition, strict=True)) for condition in row.conditions],
            }
            for row in self._method.rule_rows(self.attributes, self.least_people, offset, count)
        ]

    def table(self, attribute: str, most_values: int | None = None) -> dict[str, Any]:
        return self._method.lookup_table(attribute, self.least_people, most_values)

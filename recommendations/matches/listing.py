"""A person's matches, under today's settings, profiles and contacts."""

import math
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from rest_framework import serializers

from recommendations import records
from recommendations.listing import Listing
from recommendations.matches.fallback import Fallback
from recommendations.matches.wording import Wording
from recommendations.reasons import Names, Reason
from recommendations.records import Record
from scoring.methods.matches.conditions import Condition, Profile, are_eligible, conditions_of
from scoring.methods.registry import TASKS
from scoring.packing import Entry
from scoring.runs import params_of

if TYPE_CHECKING:
    from scoring.methods.matches.params import MatchParams

CONTACTS = (("datasets_contact", "sender_id", "recipient_id"), ("datasets_contact", "recipient_id", "sender_id"))
CHANCES = {
    "interest_probability": "The chance that the person is interested, where the method can tell.",
    "reply_probability": "The chance of a positive reply, where the method can tell.",
}


class MatchListing(Listing):
    detail_fields = {name: serializers.FloatField(allow_null=True, help_text=text) for name, text in CHANCES.items()}
    people_evidence = ("contacted",)

    def prepare(self, people: list[Record]) -> Mapping[int, set[int]]:
        self._profiles: dict[int, Profile] = {}
        return records.pairs(self.dataset, (person.pk for person in people), *CONTACTS)

    def entries(self, person: Record, stored: Iterator[Entry]) -> Iterator[Entry]:
        count, lowest = 0, math.inf
        for entry in stored:
            entry.fallback = entry.evidence.get("is_filler", False)
            count, lowest = count + 1, entry.score
            yield entry
        # A list that the run left short holds everyone who was eligible then.
        if count == TASKS["matches"].depth or self._has_changed:
            yield from self._fallback.entries(person, self._profile(person), lowest)

    def allows(self, person: Record, entry: Entry, candidate: Record) -> bool:
        return not self._conditions or are_eligible(self._conditions, self._profile(person), self._profile(candidate))

    def reasons(self, person: Record, entry: Entry, candidate: Record, names: Names) -> list[Reason]:
        return self._wording.reasons(person, self._profile(person), self._profile(candidate), entry, names)

    def details(self, person: Record, entry: Entry, candidate: Record) -> dict[str, Any]:
        chances = {name: entry.evidence.get(name, math.nan) for name in CHANCES}
        return {name: None if math.isnan(chance) else chance for name, chance in chances.items()}

    def _profile(self, person: Record) -> Profile:
        if person.pk not in self._profiles:
            self._profiles[person.pk] = {name: str(cell) for name, cell in person.profile.items() if cell is not None}
        return self._profiles[person.pk]

    def _checked(self, chosen: Mapping[str, Any]) -> "MatchParams":
        from scoring.parameters import params_for

        return cast("MatchParams", params_for("matches", self.run.method, chosen))

    @cached_property
    def _params(self) -> "MatchParams":
        return self._checked(params_of(self.dataset, "matches"))

    @cached_property
    def _conditions(self) -> list[Condition]:
        return conditions_of(self._params, self.run.report["splits"])

    @cached_property
    def _has_changed(self) -> bool:
        at_the_run = conditions_of(self._checked(self.run.params), self.run.report["splits"])
        return self.dataset.revision != self.run.revision or self._conditions != at_the_run

    @cached_property
    def _fallback(self) -> Fallback:
        return Fallback(self.dataset, self.run, self._conditions)

    @cached_property
    def _wording(self) -> Wording:
        return Wording(self.run, self._params)

"""A person's matches, under today's settings, profiles and contacts."""

import math
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from rest_framework import serializers

from recommendations import records
from recommendations.listing import Listing
from recommendations.matches.fallback import Fallback
from recommendations.reasons import Names, Reason
from recommendations.records import Record
from scoring.methods.matches.conditions import Profile
from scoring.methods.registry import TASKS
from scoring.packing import Entry

CONTACTS = (("datasets_contact", "sender_id", "recipient_id"), ("datasets_contact", "recipient_id", "sender_id"))
CHANCES = {
    "interest_probability": "The chance that the person is interested, where the method can tell.",
    "reply_probability": "The chance of a positive reply, where the method can tell.",
}


class MatchListing(Listing):
    detail_fields = {name: serializers.FloatField(allow_null=True, help_text=text) for name, text in CHANCES.items()}
    people_evidence = ("contacted",)

    def prepare(self, people: list[Record]) -> Mapping[int, set[int]]:
        from recommendations.matches.policy import policy_of  # brings pandas, which loading the URLs should not

        self._policy = policy_of(self.dataset, self.run)
        self._profiles: dict[int, Profile] = {}
        # A run leaves out all the contacts that a person had by then.
        is_newer = self.dataset.revision != self.run.revision
        self._contacts = records.pairs(self.dataset, (person.pk for person in people), *CONTACTS) if is_newer else {}
        return self._contacts

    def entries(self, person: Record, stored: Iterator[Entry]) -> Iterator[Entry]:
        count, lowest = 0, math.inf
        for entry in stored:
            entry.fallback = entry.evidence.get("is_filler", False)
            count, lowest = count + 1, entry.score
            yield entry
        # A list that the run left short holds everyone who was eligible then.
        has_changed = self._policy.has_changed or self.dataset.revision != self.run.revision
        if count == TASKS["matches"].depth or has_changed:
            contacts = (self._contacts or records.pairs(self.dataset, [person.pk], *CONTACTS))[person.pk]
            filling = self._fallback.entries(person, self._profile(person), lowest)
            yield from (entry for entry in filling if entry.candidate not in contacts)

    def allows(self, person: Record, entry: Entry, candidate: Record) -> bool:
        return self._policy.judge.are_eligible(self._profile(person), self._profile(candidate))

    def reasons(self, person: Record, entry: Entry, candidate: Record, names: Names) -> list[Reason]:
        return self._policy.wording.reasons(person, self._profile(person), self._profile(candidate), entry, names)

    def details(self, person: Record, entry: Entry, candidate: Record) -> dict[str, Any]:
        chances = {name: entry.evidence.get(name, math.nan) for name in CHANCES}
        return {name: None if math.isnan(chance) else chance for name, chance in chances.items()}

    def _profile(self, person: Record) -> Profile:
        if person.pk not in self._profiles:
            self._profiles[person.pk] = {name: str(cell) for name, cell in person.profile.items() if cell is not None}
        return self._profiles[person.pk]

    @cached_property
    def _fallback(self) -> Fallback:
        return Fallback(self.dataset, self.run, self._policy.conditions)

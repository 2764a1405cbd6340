"""A person's matches, under today's settings, profiles and contacts."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from django.utils.functional import cached_property
from rest_framework import serializers

from recommendations import records
from recommendations.listing import Listing
from recommendations.matches.emptiness import fault_in, unmet
from recommendations.matches.fallback import Fallback
from recommendations.reasons import Names, Reason
from recommendations.record import Record
from recommendations.records import Records
from scoring.methods.matches.conditions import Profile
from scoring.methods.matches.reply_rates import WITHOUT_RATE
from scoring.methods.registry import TASKS
from scoring.runs.packing import Entry

CONTACTS = (("datasets_contact", "sender_id", "recipient_id"), ("datasets_contact", "recipient_id", "sender_id"))
CHANCES = {
    "interest_probability": "The chance that the person is interested, where the method can tell.",
    "reply_probability": "The chance of a positive reply, where the method can tell.",
}


class MatchListing(Listing):
    detail_fields = {name: serializers.FloatField(allow_null=True, help_text=text) for name, text in CHANCES.items()}

    def prepare(self, people: list[Record]) -> Mapping[int, set[int]]:
        from recommendations.matches.live import live_settings  # brings pandas, which loading the URLs should not

        self._settings = live_settings(self.dataset, self.run)
        self._profiles: dict[int, Profile] = {}
        self._others = Records("users")
        self._people = [person.pk for person in people]
        self._contacts: Mapping[int, set[int]] = {}
        # A run leaves out all the contacts that a person had by then.
        if self.dataset.revision != self.run.revision:
            self._read_contacts()
        return self._contacts

    def entries(self, person: Record, stored: Iterator[Entry]) -> Iterator[Entry]:
        without_rate = None if self.policy.sees_reply_rates else WITHOUT_RATE.get(self.run.method)
        for entry in self._ranked(person, stored):
            if without_rate:
                entry.score = without_rate(entry.score)
            yield entry

    def allows(self, person: Record, entry: Entry, candidate: Record) -> bool:
        return candidate.pk not in self._contacts.get(person.pk, ()) and self._are_eligible(person, candidate)

    def why_empty(self, person: Record) -> str:
        profile, conditions, name_columns = self._profile(person), self._settings.conditions, self.policy.sees_profiles
        if fault := fault_in(profile, conditions, name_columns):
            return fault
        if not conditions or any(self._are_eligible(person, other) for other in self._contacted(person)):
            return "Everyone who could be a match is already a contact, is blocked or is inactive."
        return unmet(profile, conditions, name_columns)

    def reasons(self, person: Record, entry: Entry, candidate: Record, names: Names) -> list[Reason]:
        return self._settings.wording.reasons(person, self._profile(person), self._profile(candidate), entry)

    def details(self, person: Record, entry: Entry, candidate: Record) -> dict[str, Any]:
        return {name: None if math.isnan(chance := entry.evidence.get(name, math.nan)) else chance for name in CHANCES}

    def _ranked(self, person: Record, stored: Iterator[Entry]) -> Iterator[Entry]:
        count, lowest = 0, math.inf
        for entry in stored:
            entry.fallback = entry.evidence.get("is_filler", False)
            count, lowest = count + 1, entry.score
            yield entry
        # A list that the run left short holds everyone who was eligible then.
        has_changed = self._settings.has_changed or self.dataset.revision != self.run.revision
        if count == TASKS["matches"].depth or has_changed:
            self._read_contacts()
            yield from self._fallback.entries(person, self._profile(person), lowest)

    def _read_contacts(self) -> Mapping[int, set[int]]:
        """Once for all the people of this reading, and only if a list needs them."""
        self._contacts = self._contacts or records.pairs(self.dataset, self._people, *CONTACTS)
        return self._contacts

    def _contacted(self, person: Record) -> list[Record]:
        keys = self._read_contacts()[person.pk]
        self._others.load(keys)
        return [other for key in keys if (other := self._others[key])]

    def _are_eligible(self, one: Record, other: Record) -> bool:
        return self._settings.judge.are_eligible(self._profile(one), self._profile(other))

    def _profile(self, person: Record) -> Profile:
        if person.pk not in self._profiles:
            self._profiles[person.pk] = self._settings.profile(person.profile)
        return self._profiles[person.pk]

    @cached_property
    def _fallback(self) -> Fallback:
        return Fallback(self.as_of, self.run, self._settings.conditions if self._settings.reads_as_run else [])

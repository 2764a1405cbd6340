"""Reasons for a match. They speak of profiles and of groups, never of how one person has answered others."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from recommendations.reasons import Names, Reason, listed, reason
from recommendations.records import Record
from scoring.methods.matches import cells
from scoring.methods.matches.attributes import Attribute
from scoring.methods.matches.conditions import Profile
from scoring.methods.matches.params import MatchParams
from scoring.models import Run
from scoring.packing import Entry
from scoring.runs import fitted

RuleConditions = Sequence[tuple[str, str, str]]  # attribute, sender value, recipient value

MOST_NAMED = 3
LEAST_VALUES = 4  # of an attribute, for sharing one to be worth a mention
TRAIT_REASONS = {
    "liked_trait": "Often chosen by similar people",
    "welcoming_trait": "Raises the chance of a reply",
    "mutual_trait": "Raises both chances",
}
GENERAL_REASONS = {
    "auto": "Among the likeliest to be a yes on both sides.",
    "acceptance": "Ranked by the chance of a positive reply, whoever asks.",
    "item-cf": "Often contacted by people who make similar choices.",
}


def rule_sentence(conditions: RuleConditions) -> str:
    senders = listed([f"{spoken(name)} is {sender}" for name, sender, _ in conditions])
    recipients = listed([f"{spoken(name)} is {recipient}" for name, _, recipient in conditions])
    return f"People whose {senders} hear yes more often from people whose {recipients}."


def spoken(attribute: str) -> str:
    return attribute.replace("_", " ")


def mentionable(run: Run, params: MatchParams) -> list[Attribute]:
    """The run's attributes, less those that have been switched off since."""
    attributes = fitted(run).method.market.attributes
    return [column for column in attributes.columns if params.uses(column.name, attributes.defaults[column.name])]


class Wording:
    def __init__(self, run: Run, params: MatchParams) -> None:
        self.run, self.method, self.pairs = run, fitted(run).method, params.usable_pairs
        used = mentionable(run, params)
        self.mentionable = {column.name for column in used}
        paired = {name for pair in self.pairs for name in (pair.wants, pair.offers)}
        telling = (column.name for column in used if not column.numeric and len(column.labels) >= LEAST_VALUES)
        self.shareable = [name for name in telling if name not in paired]

    def reasons(self, person: Record, own: Profile, theirs: Profile, entry: Entry, names: Names) -> list[Reason]:
        learnt = [*self._rule(entry), *self._traits(entry), *self._likeness(person, entry, names)]
        from_profiles = [*self._paired(person, own, theirs), *self._shared(own, theirs), *learnt]
        if entry.fallback:
            text = "No rule applies, so ranked by the chance of a reply." if "rule" in entry.evidence else ""
            return [reason("fallback", text or "Eligible, and shown to fill the list."), *from_profiles]
        general = GENERAL_REASONS.get(self.run.method, "Fits the rule for people like this one.")
        return from_profiles or [reason("method", general)]

    def _rule(self, entry: Entry) -> Iterator[Reason]:
        if (rule := entry.evidence.get("rule", -1)) >= 0:
            conditions = self.method.book.describe(rule, self.method.market.attributes)
            if self.mentionable.issuperset(name for name, _, _ in conditions):
                yield reason("rule", rule_sentence(conditions))

    def _traits(self, entry: Entry) -> Iterator[Reason]:
        liked, welcoming = entry.evidence.get("liked_trait", -1), entry.evidence.get("welcoming_trait", -1)
        found = {"mutual_trait": liked} if liked == welcoming else {"liked_trait": liked, "welcoming_trait": welcoming}
        for code, trait in found.items():
            if trait >= 0:
                attribute, value = self.method.chances.traits.labels[trait]
                if attribute in self.mentionable:
                    yield reason(code, f"{TRAIT_REASONS[code]}: {spoken(attribute)} ({value}).")

    def _likeness(self, person: Record, entry: Entry, names: Names) -> Iterator[Reason]:
        if entry.evidence.get("is_near"):
            yield reason("same_circles", "Moves in the same circles.")
        if contacted := names.people(entry.evidence.get("contacted", ())):
            text = f"Contacted by the same people as {contacted[0].name}, whom {person.name} contacted."
            yield reason("contacted_together", text, contacted)

    def _paired(self, person: Record, own: Profile, theirs: Profile) -> Iterator[Reason]:
        for pair in self.pairs:
            if met := _common(theirs.get(pair.offers, ""), own.get(pair.wants, ""), cells.LIST_SEPARATORS):
                yield reason("offers", f"Offers {met}, which {person.name} wants.")
            if met := _common(own.get(pair.offers, ""), theirs.get(pair.wants, ""), cells.LIST_SEPARATORS):
                yield reason("wants", f"Wants {met}, which {person.name} offers.")

    def _shared(self, own: Profile, theirs: Profile) -> Iterator[Reason]:
        if self.run.method == "auto":
            common = ((name, _common(theirs.get(name, ""), own.get(name, ""))) for name in self.shareable)
            if shared := [f"{spoken(name)} ({values})" for name, values in common if values][:MOST_NAMED]:
                yield reason("in_common", f"In common: {listed(shared)}.")


@lru_cache(maxsize=8192)
def _common(cell: str, other: str, separators: str = cells.SEPARATORS) -> str:
    """The first few values of both cells, as the first one spells them."""
    others = cells.values_of(other, separators)
    written = [spelling for value, spelling in cells.spellings(cell, separators).items() if value in others]
    return listed(written[:MOST_NAMED])

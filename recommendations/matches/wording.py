"""Reasons for a match. They speak of today's profiles and of groups, never of one person's contacts or replies."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from recommendations.matches.findings import CLOSE_IN_MEANING, MOST_NAMED, findings, in_common, spoken
from recommendations.reasons import Reason, listed, reason
from recommendations.record import Record
from scoring.methods.matches.attributes import Attribute
from scoring.methods.matches.conditions import Profile
from scoring.methods.matches.params import MatchParams
from scoring.methods.matches.privacy import is_gender
from scoring.runs.packing import Entry

if TYPE_CHECKING:
    from scoring.methods.matches.base import MatchMethod, RuleConditions

LEAST_VALUES = 4  # of an attribute, for sharing one to be worth a mention
TRAIT_REASONS = {
    "liked_trait": "Raises the chance of interest",
    "welcoming_trait": "Raises the chance of a reply",
    "mutual_trait": "Raises both chances",
}
# They say how a list was made, which no later edit can make untrue.
GENERAL_REASONS = {
    "auto": "Ranked by how well the two suit each other.",
    "acceptance": "Ranked by the chance of a positive reply, whoever asks.",
    **dict.fromkeys(["rules-sr", "rules-sa", "rules-ra"], "Ranked by the rules that were last learnt."),
    "item-cf": "Ranked by the choices of people who choose alike.",
}


def rule_sentence(conditions: "RuleConditions") -> str:
    senders = listed([f"{spoken(name)} is {sender}" for name, sender, _ in conditions])
    recipients = listed([f"{spoken(name)} is {recipient}" for name, _, recipient in conditions])
    return f"People whose {senders} hear yes more often from people whose {recipients}."


def in_use(method: "MatchMethod", params: MatchParams) -> list[Attribute]:
    """The run's attributes, less those that have been switched off since."""
    attributes = method.attributes
    return [column for column in attributes.columns if params.uses(column.name, attributes.defaults[column.name])]


class Wording:
    def __init__(self, name: str, method: "MatchMethod | None", params: MatchParams) -> None:
        """With no fit, as while a run is being fitted again, nothing tells which attributes are safe to name."""
        self._name, self._method = name, method
        attributes = method.attributes if method else None
        self._columns = {column.name: column for column in attributes.columns} if attributes else {}
        defaults = attributes.defaults if attributes else {}
        used = (name for name, reason_off in defaults.items() if params.uses(name, reason_off))
        self._nameable = {name for name in used if not is_gender(name, self._labels(name))}
        self._pairs = [pair for pair in params.pairs if {pair.wants, pair.offers} <= self._nameable]
        weighted = (criterion for criterion in params.criteria if criterion.weight and not criterion.hard)
        self._criteria = [criterion for criterion in weighted if {criterion.column, criterion.theirs} <= self._nameable]
        paired = {name for pair in params.pairs for name in (pair.wants, pair.offers)}
        paired |= {criterion.column for criterion in self._criteria}
        telling = (name for name, c in self._columns.items() if not c.numeric and len(c.labels) >= LEAST_VALUES)
        shareable = [name for name in telling if name in self._nameable and name not in paired]
        self._shareable = shareable if self._name == "auto" else []

    def reasons(self, person: Record, own: Profile, theirs: Profile, entry: Entry) -> list[Reason]:
        found = [*self._paired(person, own, theirs)] if self._pairs else []
        if shared := self._shared(own, theirs):
            found.append(reason("in_common", f"In common: {listed(shared[:MOST_NAMED])}."))
        if self._criteria:
            found += [reason("criterion", str(finding)) for finding in findings(self._criteria, own, theirs)]
        if entry.evidence.get("is_close_in_meaning"):
            found.append(reason("meaning", str(CLOSE_IN_MEANING)))
        found += [*self._rule(own, theirs, entry), *self._traits(theirs, entry)]
        if entry.evidence.get("is_near"):
            found.append(reason("same_circles", "In the same circles when last scored."))
        if entry.fallback:
            return [reason("fallback", "Eligible, and shown to fill the list."), *found]
        general = GENERAL_REASONS.get(self._name, "Ranked by the method’s own score.")
        return found or [reason("method", general)]

    def _labels(self, name: str) -> list[str]:
        return self._columns[name].labels if name in self._columns else []

    def _rule(self, own: Profile, theirs: Profile, entry: Entry) -> Iterator[Reason]:
        rule = entry.evidence.get("rule", -1)
        conditions = self._method.met_rule(rule, own, theirs) if self._method and rule >= 0 else None
        if conditions is None:
            return
        named = [condition for condition in conditions if condition[0] in self._nameable]
        if named == conditions:
            yield reason("rule", rule_sentence(named))
        else:
            part = f" Part of it: {rule_sentence(named)}" if named else ""
            yield reason("rule", f"Fits the rule for people like this one.{part}")

    def _traits(self, theirs: Profile, entry: Entry) -> Iterator[Reason]:
        liked, welcoming = entry.evidence.get("liked_trait", -1), entry.evidence.get("welcoming_trait", -1)
        found = {"mutual_trait": liked} if liked == welcoming else {"liked_trait": liked, "welcoming_trait": welcoming}
        for code, trait in found.items():
            held = self._method.held_trait(trait, theirs) if self._method and trait >= 0 else None
            if held and held[0] in self._nameable:
                attribute, value = held
                yield reason(code, f"{TRAIT_REASONS[code]}: {spoken(attribute)} ({value}).")

    def _paired(self, person: Record, own: Profile, theirs: Profile) -> Iterator[Reason]:
        for pair in self._pairs:
            if met := in_common(theirs.get(pair.offers, ""), own.get(pair.wants, "")):
                yield reason("offers", f"Offers {met}, which {person.name} wants.")
            if met := in_common(own.get(pair.offers, ""), theirs.get(pair.wants, "")):
                yield reason("wants", f"Wants {met}, which {person.name} offers.")

    def _shared(self, own: Profile, theirs: Profile) -> list[str]:
        return [
            f"{spoken(name)} ({values})"
            for name in self._shareable
            if (values := in_common(theirs.get(name, ""), own.get(name, "")))
        ]

"""Reciprocal matches: whom each person would like, among those likely to say yes."""

from collections.abc import Mapping

from scoring.methods.catalogue import MethodEntry, Task


def _needs(counts: Mapping[str, int]) -> str:
    if counts.get("contacts") or (counts.get("users") and counts.get("paired_columns")):
        return ""
    return "Import contacts, or import users with profiles and pair what they want with what others offer."


TASK = Task(
    name="matches",
    title="Matches",
    tables=("contacts", "interactions", "blocks"),
    needs=_needs,
    built_in=(
        MethodEntry(
            "auto",
            "auto.method.Auto",
            "auto",
            "Auto",
            "The chance of interest times the chance of a reply, learnt from contacts and profiles.",
        ),
        MethodEntry(
            "rules-sr",
            "rules.method.SuccessRateRules",
            "published",
            "Rules by success rate",
            "The kind of person who most often says yes to people like this one.",
        ),
        MethodEntry(
            "rules-sa",
            "rules.method.SendingRules",
            "published",
            "Rules by sending activity",
            "The kind of person whom people like this one contact most.",
        ),
        MethodEntry(
            "rules-ra",
            "rules.method.ReceivingRules",
            "published",
            "Rules by receiving activity",
            "The kind of person who most often contacts people like this one.",
        ),
        MethodEntry(
            "item-cf",
            "item_cf.ItemCf",
            "baseline",
            "Item-based filtering",
            "Those contacted by the same senders as the people whom this person contacted.",
        ),
        MethodEntry(
            "acceptance",
            "acceptance.Acceptance",
            "baseline",
            "Acceptance rate",
            "Those who say yes most often, in the same order for everyone.",
        ),
    ),
    candidates="users",
    depth=50,
)

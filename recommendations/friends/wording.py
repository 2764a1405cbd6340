"""A tie's evidence in plain words."""

from collections.abc import Mapping
from typing import NamedTuple

from recommendations.reasons import Reason, counted, reason


class Signal(NamedTuple):
    title: str
    description: str


SIGNALS = {
    "exchange": Signal("Exchange", "Interactions both ways. Rare types and fields count more than habitual ones."),
    "initiative": Signal("Initiative", "The interactions that the person began."),
    "mutuality": Signal("Mutuality", "How far both sides take part."),
    "attention": Signal("Attention", "The person's share of all the friend's interactions."),
    "shared_circle": Signal("Shared circle", "How far they interact with the same people."),
    "indirect_ties": Signal("Indirect ties", "Strong ties that both have to the same people."),
    "sociability": Signal("Sociability", "How much the friend interacts with anyone."),
    "recency": Signal("Recency", "How lately they last interacted."),
    "link_weight": Signal("Link weight", "The weight that was imported with their link."),
    "interaction_strength": Signal("Interaction strength", "The person's interactions, weighted as in AFP-IH."),
    "common_friend_rate": Signal("Common friends", "The share of the person's friends whom the friend has too."),
    "post_similarity": Signal("Similar posts", "How alike the subjects of their posts are."),
    "count": Signal("Count", "The interactions that the person began."),
}
# A signal at this level, from 0 to 1, is worth a sentence.
HIGH = 0.8
HIGHLIGHTS = {
    "link_weight": "One of the heaviest links that were imported for this person.",
    "interaction_strength": "Few friends get as much, allowing for this person's tastes and habits.",
    "recency": "They were in touch lately.",
    "post_similarity": "Their posts are on much the same subjects.",
}


def tie_reasons(evidence: Mapping[str, float]) -> list[Reason]:
    """What speaks for the tie. Empty if nothing does."""
    reasons = interaction_reasons(evidence)
    if (common := int(evidence.get("common_friends", 0))) and "count" not in evidence:
        reasons.append(reason("common_friends", f"{counted(common, 'friend')} in common."))
    return reasons + [reason(name, text) for name, text in HIGHLIGHTS.items() if evidence.get(name, 0) >= HIGH]


def interaction_reasons(evidence: Mapping[str, float]) -> list[Reason]:
    sent, received = int(evidence.get("sent", 0)), int(evidence.get("received", 0))
    if sent:
        back = f"{received:,}" if received else "none"
        return [reason("interactions", f"{counted(sent, 'interaction')} sent, {back} received.")]
    return [reason("interactions", f"{counted(received, 'interaction')} received, none sent.")] if received else []

"""A tie's evidence in plain words."""

from collections.abc import Mapping

from recommendations.reasons import Reason, counted, reason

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
    reasons = []
    sent, received, common = (int(evidence.get(name, 0)) for name in ("sent", "received", "common_friends"))
    if sent or received:
        reasons.append(reason("interactions", _exchange(sent, received)))
    if common and "common_friend_rate" in evidence:
        reasons.append(reason("common_friends", f"{counted(common, 'friend')} in common."))
    return reasons + [reason(name, text) for name, text in HIGHLIGHTS.items() if evidence.get(name, 0) >= HIGH]


def _exchange(sent: int, received: int) -> str:
    if not sent:
        return f"{counted(received, 'interaction')} received, none sent."
    return f"{counted(sent, 'interaction')} sent, {f'{received:,}' if received else 'none'} received."

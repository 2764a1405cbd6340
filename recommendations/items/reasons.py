"""An entry's evidence, in words."""

from collections.abc import Mapping
from typing import Any

from recommendations.reasons import Names, Reason, counted, reason, some_of


def explain(evidence: Mapping[str, Any], names: Names) -> list[Reason]:
    """The most personal reason first, and always at least one."""
    found = []
    if count := evidence.get("friend_count"):
        friends = names.people(evidence["friends"])
        text = f"Liked by {some_of(friends, count, 'friend')}{' in their circle' if friends else ''}."
        found.append(reason("friends_liked", text, friends))
    if count := evidence.get("neighbour_count"):
        near = names.people(evidence["neighbours"])
        text = f"Liked by {some_of(near, count, 'person', 'people')}, close to them in the network."
        found.append(reason("neighbours_liked", text, near))
    if own := names.items(evidence.get("resembles", ())):
        found.append(reason("similar_item", f"Resembles {own[0].name}, one of their own items.", items=own))
    if count := evidence.get("alike_count"):
        found.append(reason("similar_taste", f"Chosen by {counted(count, 'person', 'people')} with similar taste."))
    if any(evidence.get("backers", ())):
        backers = names.people(evidence["backers"])
        text = f"Backed by {backers[0].name + ', ' if backers else ''}an influential reviewer."
        found.append(reason("influential_backer", text, backers))
    if "weighted_by_influence" in evidence:
        text = f"Ranked by what {counted(evidence['weighted_by_influence'], 'person', 'people')} thought of it"
        found.append(reason("influence_weighted", f"{text}, with more say for the influential and the active."))
    if not found and (count := evidence.get("raters")):
        found.append(reason("popular", f"Popular: chosen by {counted(count, 'person', 'people')}."))
    return found or [reason("catalogue", "From the rest of the catalogue.")]

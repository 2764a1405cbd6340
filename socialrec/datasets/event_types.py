"""What each type of event says of an item. It needs no Django."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

# "positive": the person has the item. "negative": they do not want it. "seen": neither, so it may be listed again.
Meaning = Literal["seen", "positive", "negative"]


class EventType(NamedTuple):
    meaning: Meaning
    weight: float  # how much one event tells of the person's taste, and counts for or against the item
    verb: str = ""  # for a reason, as in "they played"


UNKNOWN = EventType("seen", 0)
# The weights are conventions: a deed counts 1, and a step towards one less.
USUAL_TYPES = {
    "impression": EventType("seen", 0),
    "view": EventType("seen", 0.2, "viewed"),
    "click": EventType("positive", 0.5, "clicked"),
    "cart": EventType("positive", 0.7, "picked"),
    "play": EventType("positive", 1, "played"),
    "like": EventType("positive", 1, "liked"),
    "purchase": EventType("positive", 1, "bought"),
    "dismiss": EventType("negative", 0.5),
    "dislike": EventType("negative", 1),
    "return": EventType("negative", 1),
}


def event_types(stated: Mapping[str, Mapping[str, Any]]) -> dict[str, EventType]:
    """The usual types, with a manager's `meaning` and `weight` over them. Look a name up with `type_named`."""
    own = {
        name.lower(): EventType(one["meaning"], one.get("weight", 1), type_named(name, USUAL_TYPES).verb)
        for name, one in stated.items()
    }
    return USUAL_TYPES | own


def type_named(name: str, types: Mapping[str, EventType]) -> EventType:
    """
    >>> type_named("Purchase", USUAL_TYPES).meaning, type_named("hover", USUAL_TYPES).meaning
    ('positive', 'seen')
    """
    return types.get(name.lower(), UNKNOWN)

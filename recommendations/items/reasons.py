"""What is true of an item for a person, in words."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from recommendations.reasons import Names, Reason, counted, reason, some_of
from recommendations.record import Record
from scoring.methods.items.content import NEW


@dataclass(slots=True)
class Support:
    """So many people liked an item in a rating or, if none did, played or bought it."""

    count: int
    explicit: bool
    people: list[int]  # a few of them


@dataclass(slots=True)
class Facts:
    """What may be said of one item to one person. People and items are keys, as in `Names`."""

    person: int
    item: int
    evidence: Mapping[str, Any]
    friends: Support | None = None
    neighbours: Support | None = None
    resembles: int | None = None
    alike: int = 0
    backer: int | None = None
    raters: int = 0
    has_more_raters: bool = False

    @property
    def is_personal(self) -> bool:
        return bool(self.friends or self.neighbours or self.resembles is not None or self.alike)

    def stored(self, name: str) -> list[int]:
        return list(filter(None, self.evidence.get(name, ())))

    def first_stored(self, name: str) -> int | None:
        return next(filter(None, self.evidence.get(name, ())), None)


def explain(facts: Facts, names: Names, has_ratings: bool, second_person: bool = False) -> list[Reason]:
    """The most personal reason first, and always at least one. `has_ratings` is false for plays and purchases."""
    found = []
    their, them = ("your", "you") if second_person else ("their", "them")
    if support := facts.friends:
        friends = names.people(support.people, support.explicit)
        who = some_of(friends, support.count, "friend") + (f" in {their} circle" if friends else "")
        found.append(reason("friends_liked", f"{_verb(support)} by {who}.", friends))
    if support := facts.neighbours:
        near = names.people(support.people, support.explicit)
        who = some_of(near, support.count, "person", "people")
        found.append(reason("neighbours_liked", f"{_verb(support)} by {who}, close to {them} in the network.", near))
    if facts.resembles is not None and (own := names.items([facts.resembles])):
        found.append(reason("similar_item", f"Resembles {own[0].name}, one of {their} own items.", items=own))
    if facts.alike:
        found.append(reason("similar_taste", f"Chosen by {_people(facts.alike)} with similar taste."))
    if facts.backer is not None:
        backers = names.people([facts.backer])
        text = f"Backed by {backers[0].name + ', ' if backers else ''}an influential reviewer."
        found.append(reason("influential_backer", text, backers))
    is_weighted = "weighted_by_influence" in facts.evidence
    if facts.raters and (is_weighted or not found):
        verb = "rated or chosen" if has_ratings else "chosen"
        taken = f"{verb} by {'over ' if facts.has_more_raters else ''}{_people(facts.raters)}"
        if is_weighted:
            text = f"{taken.capitalize()}, with more say for the influential and the active."
            found.append(reason("influence_weighted", text))
        else:
            found.append(reason("popular", f"Popular: {taken}." if facts.raters > 1 else f"{taken.capitalize()}."))
    return found or [reason("catalogue", "From the rest of the catalogue.")]


def because(item: Record, source: Record | None, verb: str = "", times: int = 1, second_person: bool = False) -> Reason:
    """For a list that was made from a history, in which `source` does most for the item.

    >>> because(Record(1, "monk", "Monk", True), Record(2, "miles", "Miles", True), "played", 186, True)["text"]
    'Because you played Miles 186 times.'
    >>> because(Record(1, "tea", "Tea", True), Record(1, "tea", "Tea", True), "bought", 108)["text"]
    'They bought it before (108 in all).'
    """
    if source is None:
        return for_newcomer("now")
    did = f"{'you' if second_person else 'they'} {verb or 'chose'}"
    how_often = "" if times == 1 else " twice" if times == 2 else f" {times:,} times"
    in_all = ""
    if verb == "bought" and times > 1:  # a purchase's count is a quantity, and one order may hold many
        how_often, in_all = "", f" ({times:,} in all)"
    if source.pk == item.pk:
        return reason("again", f"{did.capitalize()} it{how_often} before{in_all}.")
    return reason("because", f"Because {did} {source.name}{how_often}{in_all}.", items=[source])


def described_like(sources: list[Record], kind: int, is_theirs: bool = True, second_person: bool = False) -> Reason:
    """For an entry that is `by_description`. `sources` holds the item that it is like, if that may be named."""
    if not is_theirs:
        return reason("catalogue", "From the rest of the catalogue.")
    like = sources[0].name if sources else f"one of {'your' if second_person else 'their'} earlier choices"
    if kind == NEW:
        return reason("new_item", f"New, and described like {like}.", items=sources)
    return reason("described_alike", f"Described like {like}.", items=sources)


def for_newcomer(basis: str, second_person: bool = False) -> Reason:
    """It names no attribute, since only managers see profiles."""
    if basis == "now":
        return reason("popular_now", "Popular now.")
    return reason(
        "similar_profile", f"Popular among people with a profile like {'yours' if second_person else 'theirs'}."
    )


def _verb(support: Support) -> str:
    return "Liked" if support.explicit else "Chosen"


def _people(count: int) -> str:
    return counted(count, "person", "people")

"""Reasons, and the people and items that they may name."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypedDict

from recommendations.record import Record


class Reason(TypedDict):
    code: str
    text: str
    people: list[str]
    items: list[str]


def reason(code: str, text: str, people: Sequence[Record] = (), items: Sequence[Record] = ()) -> Reason:
    # A page has dozens of reasons, and most name nothing.
    people_ids = [one.id for one in people] if people else []
    item_ids = [one.id for one in items] if items else []
    return {"code": code, "text": text, "people": people_ids, "items": item_ids}


@dataclass(slots=True)
class Names:
    """What one person's reasons may name: no stranger, nobody blocked, inactive or erased, and no hidden item."""

    known_people: Mapping[int, Record | None]
    known_items: Mapping[int, Record | None]
    friends: set[int]  # those linked to the person now, less anyone blocked either way
    may_name: Callable[[bool], bool]  # as `Policy.may_name`

    def people(self, keys: Collection[int], explicit: bool = True) -> list[Record]:
        """Empty where the dataset gives counts in place of names. A play or a purchase is not `explicit`."""
        if self.friends.isdisjoint(keys) or not self.may_name(explicit):
            return []
        return [one for key in keys if key in self.friends and (one := self.known_people.get(key)) and one.available]

    def items(self, keys: Iterable[int]) -> list[Record]:
        return [one for key in keys if (one := self.known_items.get(key)) and one.available]


def counted(count: int, noun: str, plural: str = "") -> str:
    """
    >>> counted(1, "friend"), counted(1200, "reply", "replies")
    ('1 friend', '1,200 replies')
    """
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or noun + 's'}"


def listed(words: Sequence[str]) -> str:
    """
    >>> listed(["tea", "rice", "fish"])
    'tea, rice and fish'
    """
    return " and ".join(words) if len(words) < 3 else f"{', '.join(words[:-1])} and {words[-1]}"


def some_of(named: Sequence[Record], total: int, noun: str, plural: str = "") -> str:
    """Such as "Ann, Bo and 3 others", or "5 friends" where none can be named."""
    if not named:
        return counted(total, noun, plural)
    others = [counted(total - len(named), "other")] if total > len(named) else []
    return listed([record.name for record in named] + others)

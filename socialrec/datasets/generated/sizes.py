from dataclasses import dataclass
from typing import Self

FEWEST_PEOPLE = 10


@dataclass(frozen=True)
class Sizes:
    """How many of each thing to generate. Every number is met exactly."""

    people: int
    attributes: int  # profile attributes; those past the eight named ones are noise
    friendships: int
    follows: int
    blocks: int
    posts: int
    interactions: int
    comments: int  # the interactions that have text, so there are `posts + comments` documents
    items: int
    ratings: int
    events: int
    contacts: int
    voted_documents: int  # each gets five voters' votes on the six fields
    scorers: int  # people who score all their friends

    @classmethod
    def of(cls, people: int, **chosen: int) -> Self:
        if people < FEWEST_PEOPLE:
            raise ValueError(f"A generated community needs at least {FEWEST_PEOPLE} people.")
        posts = chosen.get("posts", 6 * people)
        interactions = chosen.get("interactions", 40 * people)
        items = chosen.get("items", max(40, people))
        usual = {
            "attributes": 8,
            "friendships": people * min(8, people // 8),
            "follows": people * min(3, people // 10),
            "blocks": people // 30 + 1,
            "posts": posts,
            "interactions": interactions,
            "comments": interactions // 6,
            "items": items,
            "ratings": people * min(25, items // 5),
            "events": 20 * people,
            "contacts": people * min(20, people // 10),
            "voted_documents": min(200, posts // 4),
            "scorers": min(30, people // 5),
        }
        return cls(people=people, **(usual | chosen))

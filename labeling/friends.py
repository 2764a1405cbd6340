"""A person's own friends, and the scores that they give them."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from labeling.models import Pass, TieScore
from socialrec.datasets.models import FRIENDLY, Block, Dataset, Follow, Friendship, Interaction, Person
from socialrec.datasets.revisions import note_rows
from socialrec.datasets.tables import ADDRESS
from socialrec.search import fold, words_of


@dataclass(frozen=True)
class Friend:
    pk: int
    id: str
    name: str
    score: int | None
    passed: bool
    has_namesake: bool

    @property
    def answered(self) -> bool:
        return self.passed or self.score is not None

    @property
    def shown_id(self) -> str:
        """A link needs no account, so it shows an id that is an e-mail address only where there is no name."""
        return "" if self.name and re.fullmatch(ADDRESS, self.id) else self.id

    @property
    def caption(self) -> str:
        """What goes with the name. Friends of one name could not be told apart without a part of their addresses."""
        if not self.name:
            return ""
        return self.shown_id or (_masked(self.id) if self.has_namesake else "")

    @property
    def handle(self) -> str:
        """What the page sends back to say whom it means."""
        return self.shown_id or f"{self.pk}@hidden"

    @property
    def place(self) -> tuple[str, str]:
        """Friends are listed by name, since any order by activity would hint at the computed strengths."""
        return (self.name or self.id).casefold(), self.id

    def matches(self, words: str) -> bool:
        folded = fold(f"{self.name} {self.shown_id}")
        return all(word in folded for word in words_of(words))


def friends_of(dataset: Dataset, person: Person) -> QuerySet[Person]:
    """Their friendships and follows or, with none, those they interacted with.

    But nobody who is blocked or inactive, or to whom their link has a negative weight.
    """

    def others(model: type[Friendship | Follow | Interaction | Block], own: str, other: str, *only: Q) -> QuerySet:
        return model.objects.of(dataset).filter(*only, **{own: person}).values(other)

    def links(sign: Q) -> QuerySet:
        return others(Friendship, "user", "friend", sign).union(
            others(Friendship, "friend", "user", sign), others(Follow, "user", "friend", sign), all=True
        )

    linked = links(FRIENDLY)
    if not linked.exists():
        interacted = others(Interaction, "user", "to_user").union(others(Interaction, "to_user", "user"), all=True)
        linked = Person.objects.filter(pk__in=interacted).exclude(pk__in=links(~FRIENDLY)).values("pk")
    blocked = others(Block, "user", "other").union(others(Block, "other", "user"), all=True)
    return Person.objects.filter(pk__in=linked, active=True).exclude(Q(pk__in=blocked) | Q(pk=person.pk))


def roster(dataset: Dataset, person: Person) -> list[Friend]:
    return _with_answers(dataset, person, friends_of(dataset, person))


def former_friends(dataset: Dataset, person: Person) -> list[Friend]:
    """Those whom they scored and who have left their list since. These scores are stored like any other."""
    scored = Person.objects.filter(pk__in=TieScore.objects.of(dataset).filter(user=person).values("friend"))
    return _with_answers(dataset, person, scored.exclude(pk__in=friends_of(dataset, person)))


def _with_answers(dataset: Dataset, person: Person, friends: QuerySet[Person]) -> list[Friend]:
    scores = dict(TieScore.objects.of(dataset).filter(user=person).values_list("friend", "score"))
    passed = set(Pass.objects.filter(user=person).values_list("friend", flat=True)) - set(scores)
    people = friends.values_list("pk", "key", "name")
    names = Counter(fold(name) for _, _, name in people)
    found = (Friend(pk, key, name, scores.get(pk), pk in passed, names[fold(name)] > 1) for pk, key, name in people)
    return sorted(found, key=lambda friend: friend.place)


def _masked(address: str) -> str:
    """
    >>> _masked("alex.kim2@example.org"), _masked("ak@example.org")
    ('a…2@example.org', 'a…@example.org')
    """
    mailbox, _, domain = address.partition("@")
    return f"{mailbox[0]}…{mailbox[3:][-1:]}@{domain}"


@transaction.atomic
def answer(dataset: Dataset, person: Person, friend: Friend | Person, score: int | None) -> None:
    """Store a score or, for None, a pass, in place of any earlier answer. Like a vote, it waits for no import."""
    note_rows(dataset, "tie_scores", 0)  # takes the dataset's row, so that two answers come one after the other
    pair: dict[str, Any] = {"user": person, "friend_id": friend.pk}
    removed = TieScore.objects.of(dataset).filter(**pair).delete()[0]
    if score is None:
        Pass.objects.get_or_create(**pair)
    else:
        Pass.objects.filter(**pair).delete()
        TieScore.objects.update_or_create(dataset=dataset, **pair, defaults={"score": score, "revision": 0})
    note_rows(dataset, "tie_scores", (score is not None) - removed)

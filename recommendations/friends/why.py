"""Everything behind one tie."""

from collections.abc import Mapping
from typing import Any

from django.http import Http404

from recommendations import records
from recommendations.friends.interactions import interactions_between
from recommendations.friends.strength import entries_for
from recommendations.friends.wording import SIGNALS
from recommendations.reasons import Names
from recommendations.record import Record
from recommendations.records import Records
from scoring.models import Run
from scoring.runs.current import fitted
from socialrec.accounts.policy import Policy

MOST_NAMED = 12


def why(policy: Policy, run: Run, person: Record, friend_id: str) -> dict[str, Any]:
    """The strength both ways, the parts of the score, interactions by type and field, and common friends."""
    dataset = policy.dataset
    friend = records.find_person(dataset, friend_id)
    blocked = records.blocked(dataset, [person.pk])[person.pk]
    if friend is None or not friend.available or friend.pk in blocked | {person.pk}:
        raise Http404("There is no such tie to show.")
    (there,), (back,) = entries_for(run, person.pk, [friend.pk]), entries_for(run, friend.pk, [person.pk])
    return {
        "friend": {"id": friend.id, "name": friend.name},
        "score": there.score,
        "score_back": back.score,
        "parts": _parts(run, there.evidence),
        **interactions_between(dataset, run, person.pk, friend.pk),
        **_common_friends(policy, person, friend, blocked),
    }


def _parts(run: Run, levels: Mapping[str, float]) -> list[dict[str, Any]]:
    method = fitted(run).method
    most = {name: weight * method.ceiling(name) for name, weight in method.weights.items() if name in levels}
    parts = [
        {"code": name, **SIGNALS[name]._asdict(), "value": levels[name] * highest, "highest": highest}
        for name, highest in most.items()
        if highest
    ]
    return sorted(parts, key=lambda part: -part["value"])


def _common_friends(policy: Policy, person: Record, friend: Record, blocked: set[int]) -> dict[str, Any]:
    common = set.intersection(*records.friends(policy.dataset, [person.pk, friend.pk]).values())
    people = Records("users")
    people.load(common)
    named = Names(people, Records("items"), common - blocked, policy.may_name).people(common)
    first = sorted(named, key=lambda one: (one.name, one.id))[:MOST_NAMED]
    return {"common_friend_count": len(common), "common_friends": [{"id": one.id, "name": one.name} for one in first]}

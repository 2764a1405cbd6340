"""Everything behind one tie."""

from collections.abc import Mapping
from typing import Any

from django.http import Http404

from recommendations import records
from recommendations.friends.links import friends_now
from recommendations.friends.strength import entries_for
from recommendations.friends.wording import SIGNALS
from recommendations.reasons import Names
from recommendations.records import Record, Records
from scoring.models import Run
from scoring.runs import fitted
from socialrec.accounts.models import Role
from socialrec.accounts.policy import Policy
from socialrec.datasets.models import Dataset

MOST_NAMED = 12


def why(dataset: Dataset, run: Run, person: Record, friend_id: str) -> dict[str, Any]:
    """The strength both ways, the parts of the score, interactions by type and field, and common friends."""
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
        "interactions": _interactions(run, person, friend),
        **_common_friends(dataset, person, friend, blocked),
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


def _interactions(run: Run, person: Record, friend: Record) -> list[dict[str, Any]]:
    fit = fitted(run)
    ends = fit.users.positions([person.pk, friend.pk])
    if (ends < 0).any():
        return []
    sent, received = (fit.method.tally.between(fit.method.network.counts, *pair) for pair in (ends, ends[::-1]))
    rows = [
        {"type": cell[0], "field": cell[1], "sent": sent.get(cell, 0), "received": received.get(cell, 0)}
        for cell in sent | received
    ]
    return sorted(rows, key=lambda row: (row["type"], row["field"] is None, row["field"]))


def _common_friends(dataset: Dataset, person: Record, friend: Record, blocked: set[int]) -> dict[str, Any]:
    common = set.intersection(*friends_now(dataset, [person.pk, friend.pk]).values())
    people = Records("users")
    people.load(common)
    named = Names(people, Records("items"), common - blocked, Policy(dataset, Role.READER)).people(common)
    first = sorted(named, key=lambda one: (one.name, one.id))[:MOST_NAMED]
    return {"common_friend_count": len(common), "common_friends": [{"id": one.id, "name": one.name} for one in first]}

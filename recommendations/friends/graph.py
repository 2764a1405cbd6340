"""A person's network: their closest friends, placed for drawing, and the ties among them."""

from typing import Any

import numpy as np

from recommendations import records
from recommendations.friends.strength import shares_of_best
from recommendations.lists import ListReader
from recommendations.record import Record
from scoring.models import Run
from scoring.runs.current import fitted
from socialrec.accounts.policy import Policy

USUAL_FRIENDS = 150
MOST_FRIENDS = 500


def graph(policy: Policy, run: Run, person: Record, limit: int) -> dict[str, Any]:
    from scoring.methods.ties.drawing import draw  # brings scipy

    chosen = ListReader(policy.dataset, run).choose([person], limit + 1)[0]
    friends, fit = chosen[:limit], fitted(run)
    people = [record for _, record in friends]
    keys = [one.pk for one in people]
    drawing = draw(fit.method, fit.users.positions(keys), _linked(policy, keys))
    strengths = shares_of_best([entry.score for entry, _ in friends])
    nodes = [
        {
            "id": record.id,
            "name": record.name,
            "rank": place + 1,
            "score": entry.score,
            "strength": strengths[place],
            "group": drawing.groups[place],
            "x": drawing.points[place][0],
            "y": drawing.points[place][1],
        }
        for place, (entry, record) in enumerate(friends)
    ]
    ties = [(people[i], people[j], score) for i, j, score in drawing.ties]
    widths = shares_of_best([score for _, _, score in ties])
    edges = [
        {"source": source.id, "target": target.id, "score": score, "strength": width}
        for (source, target, score), width in zip(ties, widths, strict=True)
    ]
    return {"nodes": nodes, "edges": edges, "has_more": len(chosen) > limit}


def _linked(policy: Policy, people: list[int]) -> np.ndarray:
    """1 where one has the other for a friend now. A line or a group names common friends, so it needs the policy."""
    linked = np.zeros((len(people), len(people)), np.float32)
    if policy.may_name():
        friends, blocked = records.friends(policy.dataset, people), records.blocked(policy.dataset, people)
        places = {person: place for place, person in enumerate(people)}
        for person, place in places.items():
            shown = (friends[person] & places.keys()) - blocked[person]
            linked[place, [places[other] for other in shown]] = 1
    return linked

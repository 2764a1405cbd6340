"""A person's network: their closest friends, placed for drawing, and the ties among them."""

from typing import Any

from recommendations import records
from recommendations.friends.strength import shares_of_best
from recommendations.lists import ListReader
from recommendations.records import Record
from scoring.models import Run
from scoring.runs import fitted
from socialrec.datasets.models import Dataset

USUAL_FRIENDS = 150
MOST_FRIENDS = 500


def graph(dataset: Dataset, run: Run, person: Record, limit: int) -> dict[str, Any]:
    from scoring.methods.ties.drawing import draw  # brings scipy

    chosen = ListReader(dataset, run).choose([person], limit + 1)[0]
    friends, fit = chosen[:limit], fitted(run)
    people = [record for _, record in friends]
    drawing = draw(fit.method, fit.users.positions([one.pk for one in people]))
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
    blocked = records.blocked(dataset, [one.pk for one in people])
    ties = [(people[i], people[j], score) for i, j, score in drawing.ties if people[j].pk not in blocked[people[i].pk]]
    widths = shares_of_best([score for _, _, score in ties])
    edges = [
        {"source": source.id, "target": target.id, "score": score, "strength": width}
        for (source, target, score), width in zip(ties, widths, strict=True)
    ]
    return {"nodes": nodes, "edges": edges, "has_more": len(chosen) > limit}

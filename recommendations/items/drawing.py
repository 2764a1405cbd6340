"""Draws the paths between a person, on the left, and a neighbour, on the right."""

from itertools import pairwise
from textwrap import wrap
from typing import Any

from recommendations.items.neighbours import ShownPath
from recommendations.record import Record
from socialrec.charts import Figure, as_text, figure

Point = tuple[float, float]
OUTGOING, INCOMING, BETWEEN = "#0f6b60", "#a96a0c", "#566565"


def draw(person: Record, paths: list[ShownPath]) -> Figure:
    points = _lay_out(person, paths)
    edges = {
        (start, end): (weight, OUTGOING if path.people[0].pk == person.pk else INCOMING)
        for path in reversed(paths)
        for (start, end), weight in zip(pairwise(path.people), path.weights, strict=True)
    }
    marks = [mark for (start, end), edge in edges.items() for mark in _arrow(points[start], points[end], *edge)]
    x, y = zip(*points.values(), strict=True)
    nodes = {
        "type": "scatter",
        "mode": "markers+text",
        "x": x,
        "y": y,
        "text": ["<br>".join(map(as_text, wrap(record.name, 9, max_lines=3, placeholder="…"))) for record in points],
        "textposition": [_label_place(*point) for point in points.values()],
        "marker": {"size": [20 if across in (0, 1) else 12 for across in x], "color": BETWEEN},
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    return figure(
        [nodes],
        xaxis={"visible": False, "range": [-0.05, 1.05]},
        margin={"l": 62, "r": 62},
        yaxis={"visible": False, "range": [min(y) - 0.8, max(y) + 0.8]},
        annotations=marks,
        height=150 + 64 * int(max(y) - min(y)),
    )


def _lay_out(person: Record, paths: list[ShownPath]) -> dict[Record, Point]:
    """A path that brings new people gets a lane of its own, above and below the middle in turn."""
    points: dict[Record, Point] = {}
    lanes = 0
    for path in paths:
        people = path.people if path.people[0].pk == person.pk else path.people[::-1]
        points |= {people[0]: (0, 0), people[-1]: (1, 0)}
        lanes += any(record not in points for record in people)
        height = (lanes + 1) // 2 * (1 if lanes % 2 else -1)
        for step, record in enumerate(people):
            points.setdefault(record, (step / (len(people) - 1), height))
    return points


def _label_place(across: float, height: float) -> str:
    """On the side that no arrow comes from."""
    return {0.0: "middle left", 1.0: "middle right"}.get(across) or ("bottom center" if height < 0 else "top center")


def _arrow(start: Point, end: Point, weight: float, colour: str) -> list[dict[str, Any]]:
    """An arrow and its weight. Those that point left lie a little lower, so that a mutual link shows as two."""
    shift = 3 if start < end else -3
    arrow = {"x": end[0], "y": end[1], "ax": start[0], "ay": start[1], "axref": "x", "ayref": "y", "text": ""}
    look = {"arrowcolor": colour, "arrowhead": 2, "arrowwidth": 1.3, "standoff": 13, "startstandoff": 13}
    x, y = (0.38 * a + 0.62 * b for a, b in zip(start, end, strict=True))
    label = {"x": x, "y": y, "text": f"{weight:.3g}", "showarrow": False, "bgcolor": "white", "font": {"color": colour}}
    return [arrow | look | {"yshift": shift}, label | {"yshift": shift}]

"""Figures for plotly.js, as plain dictionaries. A template draws one with `{% chart figure "What it shows" %}`.

The site's fonts, colours and margins are added in the browser, by `charts.js`.
"""

import html
import math
from collections.abc import Iterable, Mapping
from typing import Any

Figure = dict[str, Any]
Numbers = Iterable[float | None]


def as_text(label: object) -> str:
    """plotly.js reads tags in labels, links included, so whatever a user wrote goes through here."""
    return html.escape(str(label), quote=False)


def figure(traces: list[dict[str, Any]], x_title: str = "", y_title: str = "", **layout: Any) -> Figure:
    for axis, title in (("xaxis", x_title), ("yaxis", y_title)):
        layout[axis] = {"title": {"text": as_text(title)}, **layout.get(axis, {})}
    return {"data": traces, "layout": layout}


def bars(labels: Iterable[object], series: Mapping[str, Numbers], x_title: str, y_title: str, **layout: Any) -> Figure:
    """A group of bars for each label. `barmode="stack"` piles them up."""
    x = [as_text(label) for label in labels]
    traces = [{"type": "bar", "name": as_text(name), "x": x, "y": _numbers(y)} for name, y in series.items()]
    return figure(traces, x_title, y_title, **{"xaxis": {"type": "category"}, **layout})


def heat_map(
    rows: Iterable[Numbers],
    x: Iterable[object],
    y: Iterable[object],
    x_title: str,
    y_title: str,
    value_title: str,
    value_format: str = ".2f",
    marked: Iterable[tuple[int, int]] = (),
) -> Figure:
    """A row of values for each of `y`; None or NaN leaves a gap. The `marked` (row, column) cells are outlined."""
    trace = {
        "type": "heatmap",
        "x": [as_text(label) for label in x],
        "y": [as_text(label) for label in y],
        "z": [_numbers(row) for row in rows],
        "texttemplate": f"%{{z:{value_format}}}",
        "hovertemplate": f"%{{y}}, %{{x}}: %{{z:{value_format}}}<extra></extra>",
        "colorbar": {"title": {"text": as_text(value_title)}, "tickformat": value_format},
    }
    outlines = [
        {"type": "rect", "x0": column - 0.5, "x1": column + 0.5, "y0": row - 0.5, "y1": row + 0.5}
        for row, column in marked
    ]
    axis = {"type": "category", "showgrid": False}
    return figure([trace], x_title, y_title, xaxis=axis, yaxis=axis, shapes=outlines)


def _numbers(values: Numbers) -> list[float | None]:
    """JSON has no NaN, and does not know numpy's numbers."""
    return [float(value) if value is not None and math.isfinite(value) else None for value in values]

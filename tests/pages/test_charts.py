import json

import numpy as np

from socialrec import charts


def test_a_figure_is_strict_json_whatever_the_numbers():
    figure = charts.heat_map(np.array([[np.nan, 0.5]], np.float32), ["a", "b"], [1], "x", "y", "z")
    assert json.loads(json.dumps(figure, allow_nan=False))["data"][0]["z"] == [[None, 0.5]]


def test_a_label_cannot_become_a_link():
    label = '<a href="/">go</a>'
    figures = [
        charts.bars([label], {label: [1]}, label, label),
        charts.heat_map([[1]], [label], [label], label, label, label),
    ]
    assert "<a " not in json.dumps(figures)

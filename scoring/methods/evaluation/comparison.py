"""Collects the methods' figures into tables, and says which method wins."""

from dataclasses import dataclass, field

import numpy as np

from scoring.methods.catalogue import Task
from scoring.methods.evaluation.bootstrap import Draws, interval
from scoring.methods.evaluation.results import Estimate, Measure, Table

# With fewer people, documents or items than these, a bootstrap interval is far too narrow. Convention
FEWEST_TO_MEASURE = 5
FEWEST_TO_WIN = 10  # for a verdict. Convention


@dataclass
class Comparison:
    name: str
    title: str
    about: str
    x_title: str = ""
    figures: dict[tuple[str, Measure, float | None], Draws] = field(default_factory=dict)

    def add(self, method: str, measure: Measure, draws: Draws, x: float | None = None) -> None:
        """A figure that is undefined on this data is left out."""
        if np.isfinite(draws[0]):
            self.figures[method, measure, x] = draws

    def table(self) -> Table:
        estimates = [
            Estimate(method, measure.name, x, float(draws[0]), *interval(draws))
            for (method, measure, x), draws in self.figures.items()
        ]
        measures = list(dict.fromkeys(measure for _, measure, _ in self.figures))
        return Table(self.name, self.title, self.about, self.x_title, measures, estimates)

    def verdict(self, task: Task, measure: Measure, units: int, noun: str) -> tuple[str, str | None]:
        """A sentence, and the winner if the interval of its lead over each other method lies above 0."""
        draws = {method: found for (method, taken, _), found in self.figures.items() if taken == measure}
        if units < FEWEST_TO_WIN:
            return f"The data cannot tell which method wins: that takes {FEWEST_TO_WIN} {noun}, not {units}.", None
        if len(draws) < 2:
            return f"The data cannot tell which method wins: fewer than two have a figure for {measure.title}.", None
        sign = -1 if measure.better == "lower" else 1
        best, *others = sorted(draws, key=lambda method: -sign * draws[method][0])
        named = {method: f"{task.entry(method).title} ({found[0]:#.3g})" for method, found in draws.items()}
        if rivals := [named[other] for other in others if not interval(sign * (draws[best] - draws[other]))[0] > 0]:
            return f"The data cannot tell {named[best]} from {' or '.join(rivals)} by {measure.title}.", None
        return f"{named[best]} wins by {measure.title}, ahead of {named[others[0]]}.", best

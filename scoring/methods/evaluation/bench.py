"""Fits a task's methods on training data alone, each after the fits that it reads."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from scoring.methods.base import CannotFit, Context
from scoring.methods.community import Community
from scoring.methods.evaluation.comparison import FEWEST_TO_MEASURE, Comparison
from scoring.methods.evaluation.recalibration import CALIBRATIONS, Calibration
from scoring.methods.evaluation.results import Result
from scoring.methods.evaluation.splits import fold_count, folds
from scoring.methods.registry import TASKS
from scoring.methods.steps import FEEDS_ON, Step, upstream_of

Settings = Mapping[str, Mapping[str, Any]]  # by task, its parameters

FITTING_SHARE = 0.9


class CannotEvaluate(Exception):
    """The data holds too little to measure. The message says what to add."""


def evaluate(task: str, data: Community, settings: Settings, context: Context) -> Result:
    """Compare every method of a task on held-out data."""
    try:
        return import_module(f"scoring.methods.evaluation.{task}").evaluate(Bench(task, data, settings, context))
    except CannotEvaluate as error:
        return Result(task, f"The data cannot tell which method wins. {error}")


class Bench:
    def __init__(self, task: str, data: Community, settings: Settings, context: Context) -> None:
        self.task, self.data, self.context = TASKS[task], data, context
        self.random = np.random.default_rng(context.seed)
        self.settings = {name: dict(settings.get(name, {})) for name in TASKS}
        self.notes: list[str] = []
        self._errors: set[str] = set()
        calibration = CALIBRATIONS.get(task)
        self._calibration = calibration if calibration and calibration.is_applied(self.settings[task]) else None
        self._failed: set[str] = set()
        # Folds differ only in the task's own labels, which no earlier task reads, so they share these fits.
        self._upstream: dict[Step, dict[str, Any]] = {}

    @staticmethod
    def require(units: ArrayLike, advice: str) -> None:
        if len(np.unique(units)) < FEWEST_TO_MEASURE:
            raise CannotEvaluate(advice)

    def fits(self, training: Community, fold: int = 0, of: int = 1) -> Iterator[tuple[str, Any]]:
        """Each method with its name. One that cannot be fitted is left out, with a note."""
        start, share = FITTING_SHARE * fold / of, FITTING_SHARE / of / len(self.task.entries)
        if self._calibration:
            self._recalibrate(self._calibration, training, self.context.part(start, start))
        for number, entry in enumerate(self.task.entries):
            context = self.context.part(start + number * share, start + (number + 1) * share)
            context.progress(0, f"Fitting {entry.title}")
            try:
                yield entry.name, self._fit((self.task.name, entry.name), training, context)
            except CannotFit as error:
                self._failed.add(entry.name)
                self._note_failure(f"{entry.title} is left out.", error)

    def refit(self, method: str, training: Community, **changes: Any) -> Any:
        """One method again, with other parameters."""
        return self._fit((self.task.name, method), training, self.context.part(FITTING_SHARE, 1), **changes)

    def cross_validate(
        self, kind: str, unit: str, asked: pd.DataFrame, answer: Callable[[Any, pd.DataFrame], pd.DataFrame]
    ) -> dict[str, pd.DataFrame]:
        """Each method's answers for the `asked` labels, from fits that had no label of the same unit."""
        labels, count = getattr(self.data, kind), fold_count(self.data)
        answers: dict[str, list[pd.DataFrame]] = {}
        for number, held in enumerate(folds(asked[unit], count, self.random)):
            training = self.data.with_tables(**{kind: labels[~labels[unit].isin(asked.loc[held, unit])]})
            for name, method in self.fits(training, number, count):
                answers.setdefault(name, []).append(answer(method, asked[held]))
        self.context.progress(FITTING_SHARE, "Resampling")
        return {name: pd.concat(parts) for name, parts in answers.items() if name not in self._failed}

    def result(self, verdict: tuple[str, str | None], held_out: str, comparisons: Iterable[Comparison]) -> Result:
        tables = [comparison.table() for comparison in comparisons if comparison.figures]
        return Result(self.task.name, *verdict, held_out, tables, list(dict.fromkeys(self.notes)), sorted(self._errors))

    def _note_failure(self, outcome: str, error: CannotFit) -> None:
        self.notes.append(f"{outcome} {error}")
        self._errors.add(str(error))

    def _recalibrate(self, calibration: Calibration, training: Community, context: Context) -> None:
        settings = self.settings[self.task.name]
        settings |= calibration.published
        self.notes.append("Calibration was redone in each turn, without the held-out labels.")
        try:
            found = calibration.search(self._fit((self.task.name, calibration.method), training, context), training)
            settings |= zip(calibration.names, found, strict=True)
        except CannotFit:
            self.notes.append("Where that left too few labels, the paper’s values stand in.")

    def _fit(self, step: Step, training: Community, context: Context, **changes: Any) -> Any:
        upstream = {}
        if before := upstream_of({kind: len(getattr(training, kind)) for kind in FEEDS_ON.values()}, step):
            upstream = self._fit_upstream(before, training, context.part(0, 0))
        implementation = TASKS[step[0]].implementation(step[1])
        params = implementation.Params.model_validate(TASKS[step[0]].settings_for(step[1], self.settings) | changes)
        return implementation.fit(training, params, replace(context, upstream=upstream))

    def _fit_upstream(self, step: Step, training: Community, context: Context) -> dict[str, Any]:
        """The fit by its task. As in scoring, later methods go on without one that fails."""
        if step not in self._upstream:
            try:
                self._upstream[step] = {step[0]: self._fit(step, training, context)}
            except CannotFit as error:
                self._upstream[step] = {}
                self._note_failure(f"{TASKS[step[0]].title} could not be used.", error)
        return self._upstream[step]

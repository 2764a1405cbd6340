"""Calibration chooses parameters from all the labels, held-out ones included. So evaluation must choose them anew."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from scoring.methods.community import Community
from scoring.methods.fields.calibration import search_thresholds, search_weights
from scoring.methods.registry import TASKS


@dataclass(frozen=True)
class Calibration:
    task: str
    method: str
    names: tuple[str, ...]
    search: Callable[[Any, Community], tuple[Any, ...]]  # from the method's fit and the labels, a value per name

    @property
    def published(self) -> dict[str, Any]:
        return self._values({})

    def is_applied(self, params: Mapping[str, Any]) -> bool:
        return self._values(params) != self.published

    def _values(self, params: Mapping[str, Any]) -> dict[str, Any]:
        return TASKS[self.task].implementation(self.method).Params.among(params).model_dump(include=set(self.names))


def _thresholds(fit: Any, training: Community) -> tuple[Any, ...]:
    return search_thresholds(fit, training.field_labels).setting


def _weights(fit: Any, training: Community) -> tuple[Any, ...]:
    return (search_weights(fit.parts, training.tie_scores, fit.Params().weights).setting,)


CALIBRATIONS = {
    "fields": Calibration("fields", "three-way", ("alpha", "beta"), _thresholds),
    "ties": Calibration("ties", "afp-ih", ("weights",), _weights),
}

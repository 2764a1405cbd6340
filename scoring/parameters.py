"""Checks a task's stored settings against what its methods take."""

from collections.abc import Mapping
from typing import Any

import pydantic

from scoring.methods.base import Params
from scoring.methods.registry import TASKS
from scoring.planning import CannotScore


def params_for(task: str, method: str, chosen: Mapping[str, Any]) -> Params:
    try:
        return TASKS[task].implementation(method).Params.model_validate(chosen)
    except pydantic.ValidationError as error:
        faults = "; ".join(": ".join([*map(str, fault["loc"]), fault["msg"]]) for fault in error.errors())
        raise CannotScore(f"The settings for {task} are not valid. {faults}.") from None


def check_params(task: str, chosen: Mapping[str, Any]) -> None:
    known = {name for method in TASKS[task].methods for name in type(params_for(task, method, chosen)).model_fields}
    if unknown := sorted(chosen.keys() - known):
        raise CannotScore(f"No method of {task} takes {', '.join(unknown)}. They take: {', '.join(sorted(known))}.")

"""Each task's settings in an export. `settings.EXTRA_SETTINGS` names them."""

from typing import Any

from django.core.exceptions import ValidationError

from scoring.methods.registry import TASKS
from scoring.models import TaskSettings
from scoring.planning import check_method
from socialrec.datasets.models import Dataset
from socialrec.datasets.saved_settings import SettingsPart, Values


def _defaults() -> Values:
    return {"default_method": "", "params": {}}


def _read(dataset: Dataset) -> Values:
    stored = {row.pop("task"): row for row in TaskSettings.objects.filter(dataset=dataset).values("task", *_defaults())}
    return {task: stored.get(task, _defaults()) for task in TASKS}


def _clean_task(task: str, saved: Any) -> Values:
    from scoring.parameters import check_params

    if task not in TASKS:
        raise ValidationError(f"There is no task {task}.")
    values = _defaults() | saved if isinstance(saved, dict) else {}
    if {name: type(value) for name, value in values.items()} != {"default_method": str, "params": dict}:
        raise ValidationError(f"{task} takes a name as default_method and an object as params.")
    check_method(task, values["default_method"])
    if values["params"]:  # checking them loads the task's methods, which takes seconds
        check_params(task, values["params"])
    return values


def _clean(saved: Values) -> Values:
    return {task: _clean_task(task, values) for task, values in saved.items()}


def _write(dataset: Dataset, cleaned: Values) -> None:
    for task, values in cleaned.items():
        TaskSettings.objects.update_or_create(dataset=dataset, task=task, defaults=values)


TASK_SETTINGS = SettingsPart("tasks", _read, _clean, _write)

"""Whether a result still stands for the dataset as it is."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from django.conf import settings

from scoring.methods.registry import TASKS
from scoring.methods.steps import Step, chain
from socialrec.datasets.models import Dataset

# The stored table behind each table of labels that methods read.
LABEL_KINDS = {"field_labels": "field_votes", "tie_scores": "tie_scores"}


class Inputs(NamedTuple):
    """What a fit is given besides the data."""

    params: Mapping[str, Any]
    seed: int


def label_edits(dataset: Dataset, task: str) -> int:
    """A number that rises with each label that the task reads, and each change to settings that it takes.

    Neither raises the revision, so that neither waits for an import.
    """
    labels = [kind for table, kind in LABEL_KINDS.items() if table in TASKS[task].tables]
    borrowed = {other for entry in TASKS[task].entries for other in entry.borrows}
    return sum(dataset.label_edits.get(name, 0) for name in [*labels, *map(_settings_name, borrowed | {task})])


def note_settings(dataset: Dataset, task: str, before: Mapping[str, Any], after: Mapping[str, Any]) -> None:
    """Make the task's runs stale, unless the change only spells out a default. The caller holds a transaction."""
    if before == after:
        return
    defaults = TASKS[task].default_settings()
    if defaults | dict(before) != defaults | dict(after):
        row = Dataset.objects.filter(pk=dataset.pk)
        edits = row.select_for_update(no_key=True).values_list("label_edits", flat=True).get()
        dataset.label_edits = edits | {_settings_name(task): edits.get(_settings_name(task), 0) + 1}
        row.update(label_edits=dataset.label_edits)


def is_stale(dataset: Dataset, task: str, revision: int, edits: int) -> bool:
    return revision < dataset.revision or edits < label_edits(dataset, task)


def recipe(dataset: Dataset, step: Step, inputs: Mapping[Step, Inputs]) -> str:
    """A digest of all that a fit depends on, the fits before it included."""
    steps = [(one, inputs[one], label_edits(dataset, one[0])) for one in chain(dataset.counts, step)]
    described = json.dumps([dataset.revision, settings.WORD_VECTORS, steps], sort_keys=True)
    return hashlib.sha256(described.encode()).hexdigest()


def _settings_name(task: str) -> str:
    return f"settings of {task}"

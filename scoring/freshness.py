"""Whether a result still stands for the dataset as it is."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from django.conf import settings

from scoring.methods.registry import TASKS
from scoring.methods.steps import Step, chain
from socialrec.datasets.models import Dataset

# The stored table behind each table of labels that methods read.
LABEL_KINDS = {"field_labels": "field_votes", "tie_scores": "tie_scores"}


def label_edits(dataset: Dataset, task: str) -> int:
    """A number that rises with each label that the task reads. Those given in the browser raise no revision."""
    return sum(dataset.label_edits.get(kind, 0) for table, kind in LABEL_KINDS.items() if table in TASKS[task].tables)


def is_stale(dataset: Dataset, task: str, revision: int, edits: int) -> bool:
    return revision < dataset.revision or edits < label_edits(dataset, task)


def recipe(dataset: Dataset, step: Step, params: Mapping[str, Mapping[str, Any]], seed: int) -> str:
    """A digest of all that a fit depends on, the fits before it included. `params` holds each task's settings."""
    steps = [(task, method, params[task], label_edits(dataset, task)) for task, method in chain(dataset.counts, step)]
    described = json.dumps([dataset.revision, seed, settings.WORD_VECTORS, steps], sort_keys=True)
    return hashlib.sha256(described.encode()).hexdigest()

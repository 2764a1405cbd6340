"""Deleting a dataset at a user's request."""

from django.contrib.auth.models import User

from socialrec.datasets.erasing import delete_dataset, hide_rows
from socialrec.datasets.models import Dataset
from socialrec.jobs.models import Job
from socialrec.jobs.queue import submit

DELETE_TASK = "datasets.delete"
ROWS_WITHIN_A_REQUEST = 50_000


def start_deleting(dataset: Dataset, account: User) -> Job | None:
    """A small dataset is gone on return. A large one is empty on return, and the job removes it."""
    if sum(dataset.counts.values()) <= ROWS_WITHIN_A_REQUEST and not dataset.staging:
        delete_dataset(dataset)
        return None
    hide_rows(dataset)
    return submit(DELETE_TASK, dataset, f"Delete {dataset}", {}, account)

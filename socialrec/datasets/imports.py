"""Import jobs, as the command line, the pages and the API start and find them."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import IO, Any

from django.contrib.auth.models import User
from django.core.files.storage import default_storage

from socialrec.datasets.choices import Choices
from socialrec.datasets.models import Dataset, Rating
from socialrec.datasets.uploads import BAD_ROWS, Upload
from socialrec.jobs.models import Job, JobQuerySet
from socialrec.jobs.queue import submit

IMPORT_TASK = "datasets.import"
NAMES_IN_TITLE = 3


def job_arguments(
    upload: Upload, choices: Choices, names: Sequence[str], **params: Any
) -> tuple[str, Dataset, str, dict[str, Any]]:
    """What `submit` and `run_and_wait` take."""
    more = f" and {len(names) - NAMES_IN_TITLE} more" * (len(names) > NAMES_IN_TITLE)
    title = f"{'Check' if choices.dry_run else 'Import'} {', '.join(names[:NAMES_IN_TITLE])}{more}"
    return IMPORT_TASK, upload.dataset, title, {"upload": upload.token, "choices": asdict(choices), **params}


def for_dataset(choices: Choices, dataset: Dataset) -> Choices:
    """Where plays or purchases are kept as ratings, a replacing log goes there too, or they would stay for good."""
    has_only_ratings = choices.replace and dataset.counts.get("ratings") and not dataset.counts.get("events")
    valued = Rating.objects.of(dataset).filter(rating__isnull=False)
    return replace(choices, logs_are_ratings=bool(has_only_ratings and not valued.exists()))


def import_jobs(dataset: Dataset) -> JobQuerySet:
    return Job.objects.of(dataset).filter(task=IMPORT_TASK)


def upload_of(job: Job) -> Upload:
    return Upload(job.dataset, job.params["upload"])


def start_import(upload: Upload, choices: Choices, account: User) -> Job:
    return submit(*job_arguments(upload, choices, [name for name, _ in upload.listing()]), account)


def open_bad_rows(job: Job) -> IO[bytes] | None:
    path = upload_of(job).path(BAD_ROWS)
    return default_storage.open(path) if job.result.get("bad_rows") and default_storage.exists(path) else None

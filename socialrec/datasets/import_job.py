"""An import of files, as a job does it: the rows, and around them the settings, the bad rows and the warnings."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial

import pandas as pd
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage

from socialrec.datasets.choices import Choices
from socialrec.datasets.documents import field_names
from socialrec.datasets.files.bad_rows import BadRows
from socialrec.datasets.files.finding import File
from socialrec.datasets.files.planning import Plan, plan_files
from socialrec.datasets.files.reading import read_batches
from socialrec.datasets.importing.batches import as_name
from socialrec.datasets.importing.engine import Import
from socialrec.datasets.importing.report import Fault, ImportRefused, Report
from socialrec.datasets.imports import for_dataset
from socialrec.datasets.rating_checks import ratings_read
from socialrec.datasets.retired_votes import retirement_warnings
from socialrec.datasets.saved_settings import Values, changed_settings, clean_settings, write_settings
from socialrec.datasets.uploads import BAD_ROWS, Upload
from socialrec.jobs.attempt import Attempt

CHECKING_SHARE = 0.3  # of an import's time, roughly


def run_import(attempt: Attempt, upload: Upload, files: Iterable[File], choices: Choices, report: Report) -> None:
    dataset = attempt.dataset
    plans = plan_files(files, for_dataset(choices, dataset))
    saved = {part: values for plan in plans for part, values in _settings_in(plan).items()}
    changes = changed_settings(dataset, saved)
    earlier_fields = field_names(dataset)
    bad_rows = BadRows()

    def before_publishing(revision: int) -> None:
        _keep_bad_rows(upload, bad_rows, report, revision)
        _note_ratings(rows)

    rows = Import(
        dataset,
        replace=choices.replace,
        dry_run=choices.dry_run,
        set_aside=bad_rows.add if choices.skip_bad_rows else None,
        progress=lambda share, message: attempt.progress(CHECKING_SHARE + share * (1 - CHECKING_SHARE), message),
        before_publishing=before_publishing,
        publishing=partial(_publishing, attempt, changes),
        report=report,
    )
    rows.run(read_batches(plans, report, lambda share, message: attempt.progress(share * CHECKING_SHARE, message)))
    if changes:
        report.note(f"Settings that the file changes: {', '.join(name for part in changes.values() for name in part)}.")
    report.notes += retirement_warnings(dataset, earlier_fields)


def _settings_in(plan: Plan) -> dict[str, Values]:
    try:
        return clean_settings(plan.settings or {})
    except ValidationError as error:
        cause = as_name(f"The settings are not valid. {' '.join(error.messages)}")
        raise ImportRefused(Fault(plan.name, cause)) from error


@contextmanager
def _publishing(attempt: Attempt, changes: dict[str, Values]) -> Iterator[None]:
    """In one transaction, so that nobody sees the rows without the settings that guard them."""
    with attempt.publishing():
        write_settings(attempt.dataset, changes)
        yield


def _note_ratings(rows: Import) -> None:
    if not rows.rating_counts:
        return
    counts = pd.concat(rows.rating_counts).groupby(level=0, dropna=False).sum()
    answers = ratings_read.send(
        Import, dataset=rows.dataset, ratings=counts.index.to_numpy(float), counts=counts.to_numpy()
    )
    rows.report.notes += [note for _, notes in answers for note in notes or []]


def _keep_bad_rows(upload: Upload, bad_rows: BadRows, report: Report, revision: int) -> None:
    default_storage.delete(upload.path(BAD_ROWS))
    if report.bad_rows:
        with tempfile.TemporaryFile(dir=settings.HOME) as file:
            bad_rows.write(file, revision)
            default_storage.save(upload.path(BAD_ROWS), file)

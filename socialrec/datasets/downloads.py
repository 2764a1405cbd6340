"""Files that the pages and the API both hand out."""

import tempfile
import threading
from collections.abc import Iterable
from contextlib import ExitStack
from typing import IO

from django.conf import settings
from django.http import FileResponse, Http404

from socialrec.datasets.imports import open_bad_rows
from socialrec.datasets.models import Dataset
from socialrec.datasets.tables import tables
from socialrec.jobs.models import Job
from socialrec.serving.bulkheads import waiting

CSV = "text/csv; charset=utf-8"
# A process writes one export at a time, since a large one keeps a core busy for many seconds.
_exporting = threading.Lock()


class Attachment(FileResponse):
    block_size = 2**18  # With Django's 4 kB, handing the blocks to the server costs more than sending them.


def export_response(dataset: Dataset, kind: str | None) -> FileResponse:
    """One table as CSV, or all of them in a zip archive."""
    from socialrec.datasets.exporting import csv_download, zip_download

    if kind is None:
        content, content_type, name = zip_download(dataset), "application/zip", f"{dataset}.zip"
    elif kind in tables():
        content, content_type, name = csv_download(dataset, tables()[kind]), CSV, f"{kind}.csv"
    else:
        raise Http404("There is no such table.")
    return Attachment(_written(content), as_attachment=True, filename=name, content_type=content_type)


def bad_rows_response(job: Job) -> FileResponse:
    if rows := open_bad_rows(job):
        return Attachment(rows, as_attachment=True, filename="bad-rows.csv", content_type=CSV)
    raise Http404("This import skipped no rows, or they are no longer kept.")


def _written(content: Iterable[bytes]) -> IO[bytes]:
    """In a file with no name, so that a slow client holds no transaction, and a failure is no cut-off download."""
    with ExitStack() as on_failure:
        file = on_failure.enter_context(tempfile.TemporaryFile(dir=settings.HOME))
        with ExitStack() as turn:
            with waiting():
                turn.enter_context(_exporting)
            with waiting(keep_connection=True):
                file.writelines(content)
        file.seek(0)
        on_failure.pop_all()
    return file

"""Files that the pages and the API both hand out."""

from django.http import FileResponse, Http404, StreamingHttpResponse
from django.utils.http import content_disposition_header

from socialrec.datasets.imports import open_bad_rows
from socialrec.datasets.models import Dataset
from socialrec.datasets.tables import tables
from socialrec.jobs.models import Job

CSV = "text/csv; charset=utf-8"


def export_response(dataset: Dataset, kind: str | None) -> StreamingHttpResponse:
    """One table as CSV, or all of them in a zip archive."""
    from socialrec.datasets.exporting import csv_download, zip_download

    if kind is None:
        content, content_type, name = zip_download(dataset), "application/zip", f"{dataset}.zip"
    elif kind in tables():
        content, content_type, name = csv_download(dataset, tables()[kind]), CSV, f"{kind}.csv"
    else:
        raise Http404("There is no such table.")
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return StreamingHttpResponse(content, content_type=content_type, headers=headers)


def bad_rows_response(job: Job) -> FileResponse:
    if rows := open_bad_rows(job):
        return FileResponse(rows, as_attachment=True, filename="bad-rows.csv", content_type=CSV)
    raise Http404("This import skipped no rows, or they are no longer kept.")

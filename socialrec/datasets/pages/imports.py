"""The first and the last step of an import in the browser: choosing files, and the report."""

from dataclasses import replace

from django.contrib import messages
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from socialrec.accounts.access import DatasetRequest, Role, dataset_page
from socialrec.datasets import limits
from socialrec.datasets.choices import DATE_ORDERS, DECIMAL_MARKS, Choices, FileChoices
from socialrec.datasets.downloads import bad_rows_response
from socialrec.datasets.importing.report import SHOWN, Fault, Report
from socialrec.datasets.imports import import_jobs, start_import, upload_of
from socialrec.datasets.models import Dataset
from socialrec.datasets.tables import tables
from socialrec.datasets.uploads import Upload

RECENT = 5
ANSWERS = {"dates": DATE_ORDERS, "decimal": DECIMAL_MARKS}
GONE = "Those files are no longer kept. Choose them again."


@dataset_page(Role.MANAGER)
def choose_files(request: DatasetRequest, dataset: Dataset) -> HttpResponse:
    if files := request.FILES.getlist("files"):
        response = redirect("import-preview", dataset.name, Upload.of_request(dataset, files).token)
        if "X-Requested-With" in request.headers:  # the script would follow a redirect unseen
            response.status_code = 201
        return response
    if request.method == "POST":
        messages.error(request, "Choose at least one file.")
    context = {
        "dataset": dataset,
        "tables": [(table, dataset.counts.get(kind, 0)) for kind, table in tables().items()],
        "recent": import_jobs(dataset).defer("log", "params", "result")[:RECENT],
        "largest": limits.FILE_BYTES,
    }
    return render(request, "datasets/import.html", context)


@dataset_page(Role.MANAGER)
def result(request: DatasetRequest, dataset: Dataset, import_job: int) -> HttpResponse:
    found = get_object_or_404(import_jobs(dataset), pk=import_job)
    upload, choices = upload_of(found), Choices.from_json(found.params["choices"])
    report = Report.from_json(found.result)
    question = next((fault for fault in report.faults if fault.asks), None)
    if request.method == "POST":
        if not upload.has_files():
            messages.error(request, GONE)
            return redirect("import", dataset.name)
        action = request.POST.get("action", "")
        choices.dry_run = choices.dry_run and action != "import"
        choices.skip_bad_rows = choices.skip_bad_rows or action == "skip"
        if question and action in _answers(question):
            choices.by_file[question.file] = _answered(choices.of(question.file), question, action)
        return redirect("import-result", dataset.name, start_import(upload, choices, request.user).pk)
    context = {
        "dataset": dataset,
        "job": found,
        "choices": choices,
        "report": report,
        "tables": list(report.tables.items()),  # in a template, `.items` would be the table of that name
        "upload": upload if upload.has_files() else None,
        "answers": _answers(question) if question else {},
        "asks_column": question and question.asks == "column",
        "more_faults": len(report.faults) >= SHOWN,
    }
    return render(request, "datasets/result.html", context)


def _answers(question: Fault) -> dict[str, str]:
    if question.asks == "column":
        return {"read": f"Read it as the {question.may_be}", "leave": "Leave it out"}
    return ANSWERS[question.asks]


def _answered(chosen: FileChoices, question: Fault, answer: str) -> FileChoices:
    if question.asks == "column":
        return replace(chosen, columns=chosen.columns | {question.column: question.may_be if answer == "read" else ""})
    return replace(chosen, **{question.asks: answer})  # type: ignore[arg-type]


@dataset_page(Role.MANAGER)
def bad_rows(request: DatasetRequest, dataset: Dataset, import_job: int) -> HttpResponseBase:
    return bad_rows_response(get_object_or_404(import_jobs(dataset), pk=import_job))

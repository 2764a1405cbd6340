"""A dataset's overview: what it holds, what has been scored, and the Score button."""

from dataclasses import dataclass

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from recommendations.events.types import unknown_types
from recommendations.menus import SIGN_UP_SHEET, holdings
from recommendations.pages.coming import SCORING_TASKS, coming_runs
from scoring.methods.catalogue import Task
from scoring.methods.registry import TASKS
from scoring.methods.steps import step_name
from scoring.models import Run
from scoring.runs.current import current_run, current_runs, methods_of, start_scoring
from scoring.runs.plan import CannotScore
from scoring.runs.upkeep import notable_changes
from scoring.task_settings import counts_of, default_method
from socialrec.accounts.access import DatasetRequest, Role, dataset_page
from socialrec.datasets.models import Dataset
from socialrec.datasets.tables import tables
from socialrec.jobs.models import Job
from socialrec.navigation import redirect_back

# By task: its icon, the page on which its results are read, and what it gives.
TASK_LOOKS = {
    "ties": ("users", "people", "Each person’s friends, closest first."),
    "items": ("package", "people", "What each person will like or choose next."),
    "matches": ("heart-handshake", "people", "People to meet who are likely to say yes."),
    "suggestions": ("user-plus", "people", "Whom each person is likely to befriend or follow next."),
    "feed": ("newspaper", "people", "The posts that each person is likely to interact with."),
    "fields": ("tags", "fields", "What each post and comment is about."),
    "influence": ("megaphone", "influencers", "Whom to listen to in each category."),
}


@dataclass(frozen=True)
class TaskCard:
    task: Task
    icon: str
    page: str
    purpose: str
    needs: str
    runs: list[Run]
    default: Run | None
    default_method: str  # it may not have a run yet
    is_stale: bool
    is_coming: bool  # a job is about to give the default method its first run

    @property
    def notes(self) -> list[str]:
        """Each once, after the names of its methods unless it holds for all."""
        titles: dict[str, list[str]] = {}
        for run in self.runs:
            for note in dict.fromkeys(run.notes):
                titles.setdefault(note, []).append(run.title)
        return [note if len(of) == len(self.runs) else f"{', '.join(of)}: {note}" for note, of in titles.items()]


def table_counts(dataset: Dataset) -> list[tuple[str, int]]:
    """The title and the size of each table that has rows."""
    return [
        ("people" if kind == "users" else kind.replace("_", " "), count)
        for kind in tables()
        if (count := dataset.counts.get(kind))
    ]


@dataset_page(Role.READER)
def overview(request: DatasetRequest, dataset: Dataset) -> HttpResponse:
    counts = counts_of(dataset)
    runs = {(run.task, run.method): run for run in current_runs(dataset).defer("layout")}
    coming = coming_runs(dataset).keys() - runs.keys()
    cards = [
        TaskCard(
            TASKS[task],
            *look,
            needs=TASKS[task].needs(counts),
            runs=[runs[task, name] for name in methods_of(dataset, task) if (task, name) in runs],
            default=(default := current_run(dataset, task)),
            default_method=(method := default_method(dataset, task)),
            is_stale=default is not None and bool(notable_changes(default, dataset)),
            is_coming=(task, method) in coming,
        )
        for task, look in TASK_LOOKS.items()
    ]
    context = {
        "dataset": dataset,
        "counts": table_counts(dataset),
        "cards": cards,
        "can_score": any(not card.needs for card in cards),
        "is_sign_up_sheet": SIGN_UP_SHEET in holdings(dataset),
        "lacking": [card for card in cards if card.needs],
        "unknown_types": unknown_types(dataset) if request.policy.sees_events else [],
        "job": _job_to_show(dataset),
        "awaited": [step_name((card.task.name, card.default_method)) for card in cards if card.is_coming],
    }
    return render(request, "pages/overview.html", context)


@dataset_page(Role.MANAGER)
@require_POST
def score(request: DatasetRequest, dataset: Dataset) -> HttpResponse:
    task, method = request.POST.get("task") or None, request.POST.get("method") or None
    try:
        if task and task not in TASKS:
            raise CannotScore(f"The tasks are {', '.join(TASKS)}.")
        start_scoring(dataset, request.user, task, method)
    except CannotScore as error:
        messages.error(request, error.message)
    return redirect_back(request, "overview", dataset.name)


def _job_to_show(dataset: Dataset) -> Job | None:
    """The oldest job under way, since an import changes this page too; else the last scoring, if it failed."""
    jobs = Job.objects.of(dataset)
    return jobs.unfinished().last() or jobs.filter(task__in=SCORING_TASKS).latest_if_failed()

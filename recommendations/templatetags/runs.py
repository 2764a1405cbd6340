"""What pages say about a run, or about the lack of one."""

from django import template

from scoring import freshness
from scoring.methods.catalogue import MethodEntry
from scoring.methods.registry import TASKS
from scoring.models import Run
from scoring.runs import default_method, scoring_jobs
from socialrec.datasets.models import Dataset
from socialrec.jobs.models import Job

register = template.Library()


@register.simple_tag
def change_since(run: Run, dataset: Dataset) -> str:
    """What has made a run stale, such as "data has changed". Empty if nothing has."""
    if run.revision < dataset.revision:
        return "data has changed"
    if not run.is_stale(dataset):
        return ""
    # A run holds one count for both, so they can be told apart only while one of them is zero.
    kinds = [kind for table, kind in freshness.LABEL_KINDS.items() if table in TASKS[run.task].tables]
    of_labels = sum(dataset.label_edits.get(kind, 0) for kind in kinds)
    of_settings = freshness.label_edits(dataset, run.task) - of_labels
    changed = [name for name, edits in [("labels", of_labels), ("settings", of_settings)] if edits]
    return f"{' or '.join(changed)} have changed"


@register.simple_tag
def method_entry(dataset: Dataset, task: str, method: str) -> MethodEntry | None:
    return TASKS[task].methods.get(method or default_method(dataset, task))


@register.simple_tag
def scoring_job(dataset: Dataset, task: str, method: str) -> Job | None:
    """The last job that was asked for this method, if it is under way or has failed."""
    jobs = scoring_jobs(dataset).filter(params={"task": task, "method": method or None})
    last = jobs.defer("log", "result").first()
    return last if last and (not last.finished or last.status == Job.Status.FAILED) else None

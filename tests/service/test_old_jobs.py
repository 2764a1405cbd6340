from datetime import timedelta

from django.utils import timezone

from scoring.models import Run
from scoring.runs.prune import prune
from socialrec.jobs.models import Job, Status
from socialrec.jobs.queue import create


def test_old_jobs_are_removed_but_for_those_that_are_still_shown(club):
    def ended(title, task, days=31, status=Status.SUCCEEDED, params=None, **fields):
        when = timezone.now() - timedelta(days=days)
        return create(task, club, title, params or {}, status=status, finished_at=when, **fields)

    ended("gone: an import", "datasets.import")
    ended("kept: recent", "datasets.import", days=29)
    ended("kept: the last import", "datasets.import", days=1)
    ended("gone: a scoring", "scoring.score")
    made_a_run = ended("kept: its run is current", "scoring.score")
    Run.objects.create(dataset=club, job=made_a_run, task="ties", revision=1, published_at=timezone.now())
    ended("kept: the last scoring", "scoring.score")
    ended("gone: both figures are superseded", "scoring.evaluate", result={"ties": {}, "items": {}})
    ended("kept: the last figures for ties", "scoring.evaluate", result={"ties": {}, "items": {}})
    ended("kept: the last figures for items", "scoring.evaluate", result={"items": {}})
    ended("kept: the last findings", "scoring.calibrate")
    ended("gone: an earlier failure", "scoring.calibrate", status=Status.FAILED)
    ended("kept: the last failure", "scoring.calibrate", status=Status.FAILED)
    ended("gone: an earlier order", "scoring.prioritise", params={"campaign": 1})
    ended("kept: one campaign's order", "scoring.prioritise", params={"campaign": 1})
    ended("kept: another campaign's order", "scoring.prioritise", params={"campaign": 2})
    titles = set(Job.objects.values_list("title", flat=True))
    prune()
    assert set(Job.objects.values_list("title", flat=True)) == {title for title in titles if title.startswith("kept")}

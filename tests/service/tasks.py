"""Jobs that a test can hold, break and let go."""

import os
import signal
import time
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from socialrec.datasets.models import Field
from socialrec.jobs.attempt import JobError
from socialrec.jobs.running import job_task
from socialrec.jobs.waiting import run_parts


def wait_at(attempt, gate):
    """If the job's parameters name a file for this gate, says that it is there, and waits for that file."""
    if gate not in attempt.params:
        return
    Path(f"{attempt.params[gate]}.{os.getpid()}").touch()
    while not Path(attempt.params[gate]).exists():
        attempt.progress(0.5, f"Waiting {gate}")
        time.sleep(0.05)


def publish(attempt):
    """Publishes by adding a field, whose name tells which attempt did."""
    attempt.log("Began")
    wait_at(attempt, "before")
    with attempt.publishing():
        Field.objects.create(dataset=attempt.dataset, name=f"job {attempt.job.pk}, attempt {attempt.job.attempt}")
        wait_at(attempt, "inside")
    wait_at(attempt, "after")
    return {"answer": 42}


job_task("service.publish")(publish)
job_task("service.publish_alone", exclusive=True)(publish)


@job_task("service.score")
def score(attempt):
    """The real scoring job, with gates in its fits and around the transaction that publishes its run.

    The fit of the step named by `deadly` kills the process.
    """
    from scoring.runs import job as pipeline

    publishing, fit = attempt.publishing, pipeline.RunFitter.fit

    def gated_fit(fitter, step, *arguments):
        if "/".join(step) == attempt.params.get("deadly"):
            die(attempt)
        wait_at(attempt, "fitting")
        return fit(fitter, step, *arguments)

    @contextmanager
    def gated(step):
        wait_at(attempt, "before")
        with publishing(step):
            yield
            wait_at(attempt, "inside")
        wait_at(attempt, "after")

    attempt.publishing = gated
    with patch.object(pipeline.RunFitter, "fit", gated_fit):
        return pipeline.score(attempt)


@job_task("service.import")
def import_one_rating(attempt):
    """A real import, with a gate between staging its rows and publishing them."""
    import pandas as pd

    from socialrec.datasets.importing.batches import frame_batches
    from socialrec.datasets.importing.engine import Import
    from socialrec.datasets.tables import tables

    def publishing():
        wait_at(attempt, "inside")
        return attempt.publishing()

    rows = pd.DataFrame({"user": ["imported"], "item": ["i0"], "rating": [4]})
    replace = attempt.params.get("replace", False)
    Import(attempt.dataset, replace=replace, progress=attempt.progress, publishing=publishing).run(
        frame_batches(tables()["ratings"], rows)
    )


@job_task("service.hoard")
def hoard(attempt):
    """Asks for more memory than any machine has, or stores a file of so many `bytes`."""
    if "bytes" not in attempt.params:
        bytearray(2**60)
    default_storage.save("hoard", ContentFile(bytes(attempt.params["bytes"])))


@job_task("service.refuse")
def refuse(attempt):
    raise JobError("There is nothing to score.", {"rows": 0})


def die(attempt):
    os.kill(os.getpid(), signal.SIGKILL)


job_task("service.die")(die)


@job_task("service.invert")
def invert(attempt):
    wait_at(attempt, "before")
    return {"inverse": 1 / attempt.params["number"]}


@job_task("service.split")
def split(attempt):
    parts = run_parts(attempt, "service.invert", attempt.params["parts"])
    return {"inverses": [part["inverse"] for part in parts]}

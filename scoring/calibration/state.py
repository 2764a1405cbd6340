"""What calibration sets, what it last found, and how it is started. The pages and the API both read it here."""

from dataclasses import dataclass
from typing import Any

from django.db import transaction

from scoring.runs.current import current_run
from scoring.task_settings import params_of, update_params
from socialrec.datasets.models import Dataset
from socialrec.jobs.models import Job
from socialrec.jobs.queue import submit

CALIBRATE_TASK = "scoring.calibrate"


@dataclass(frozen=True)
class Part:
    """Numbers that are searched together, and the method that takes them."""

    task: str
    method: str
    published: dict[str, Any]  # the parameters, with the paper's values

    def setting(self, params: dict[str, Any]) -> list[float]:
        values = [params.get(name, default) for name, default in self.published.items()]
        return values[0] if len(values) == 1 else values

    def use(self, dataset: Dataset, setting: tuple[float, ...]) -> None:
        values: Any = [list(setting)] if len(self.published) == 1 else setting
        update_params(dataset, self.task, **dict(zip(self.published, values, strict=True)))

    def state(self, dataset: Dataset) -> dict[str, Any]:
        in_use, run = self.setting(params_of(dataset, self.task)), current_run(dataset, self.task, self.method)
        return {
            "in_use": in_use,
            "published": self.setting({}),
            "awaits_scoring": run is not None and self.setting(run.params) != in_use,
        }


PARTS = {
    "thresholds": Part("fields", "three-way", {"alpha": 0.8, "beta": 0.7}),
    "weights": Part("ties", "afp-ih", {"weights": [0.4, 0.3, 0.3]}),
}


def describe(dataset: Dataset) -> dict[str, Any]:
    """Each part's state with the last calibration's findings, and the latest job whatever became of it."""
    jobs = Job.objects.of(dataset).filter(task=CALIBRATE_TASK)
    done = jobs.filter(status=Job.Status.SUCCEEDED).first()
    found = done.result if done else {}
    return {
        "job": jobs.first(),
        "calibrated_at": done and done.finished_at,
        **{name: part.state(dataset) | found.get(name, {"needs": "", "search": None}) for name, part in PARTS.items()},
    }


def start(dataset: Dataset, account: Any) -> Job:
    """A second click joins the job of the first."""
    under_way = Job.objects.of(dataset).filter(task=CALIBRATE_TASK).unfinished().first()
    return under_way or submit(CALIBRATE_TASK, dataset, "Calibrate", {}, account)


@transaction.atomic
def reset(dataset: Dataset) -> None:
    for part in PARTS.values():
        update_params(dataset, part.task, **part.published)

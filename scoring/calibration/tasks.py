"""Each task imports its mathematics when it runs, so that an idle worker stays small."""

from typing import Any

from labeling.campaigns import PRIORITY_TASK
from scoring.calibration.state import CALIBRATE_TASK
from socialrec.jobs.attempt import Attempt
from socialrec.jobs.running import job_task


@job_task(CALIBRATE_TASK)
def calibrate(attempt: Attempt) -> dict[str, Any]:
    from scoring.calibration import searching

    return searching.calibrate(attempt)


@job_task(PRIORITY_TASK)
def prioritise(attempt: Attempt) -> None:
    from scoring.calibration import priority

    priority.prioritise(attempt)

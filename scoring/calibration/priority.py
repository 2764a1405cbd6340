"""Orders a campaign's documents, the least certain first."""

import numpy as np

from labeling.campaigns import fill_queue
from labeling.models import Campaign
from scoring.calibration.fits import fit
from scoring.methods.registry import TASKS
from scoring.runs.load import load
from scoring.task_settings import default_method
from socialrec.jobs.attempt import Attempt


def prioritise(attempt: Attempt) -> None:
    """By a fresh fit, since the last run may lack documents and votes. Those that have labels already come last."""
    attempt.progress(0, "Reading the data")
    loaded = load(attempt.dataset, TASKS["fields"].tables)
    placement = fit(attempt, loaded, "fields", default_method(attempt.dataset, "fields"), (0.1, 0.9))
    ids = placement.documents["id"]
    order = np.lexsort((-placement.doubt(slice(None)).max(axis=1), ids.isin(loaded.data.field_labels["document"])))
    with attempt.publishing():
        for campaign in Campaign.objects.filter(pk=attempt.params["campaign"], queued=False):
            fill_queue(campaign, ids.iloc[order[: campaign.size]].tolist())

"""The calibration job."""

from dataclasses import asdict, replace
from typing import Any

from scoring.calibration.fits import fit
from scoring.calibration.state import PARTS
from scoring.methods.fields import calibration
from scoring.methods.registry import TASKS
from scoring.runs.load import load
from socialrec.jobs.attempt import Attempt, JobError


def calibrate(attempt: Attempt) -> dict[str, Any]:
    """The thresholds, and then the weights under them. Either goes ahead if only the other lacks labels."""
    attempt.progress(0, "Reading the labels")
    labels = load(attempt.dataset, ["field_labels", "tie_scores"]).data
    needs = {
        "thresholds": calibration.thresholds_need(labels.field_labels),
        "weights": TASKS["ties"].needs(attempt.dataset.counts) or calibration.weights_need(labels.tie_scores),
    }
    if all(needs.values()):
        raise JobError(" ".join(["There are too few labels.", *needs.values()]))

    loaded = load(attempt.dataset, {*TASKS["fields"].tables, *(() if needs["weights"] else TASKS["ties"].tables)})
    data, searches, upstream = loaded.data, {}, {}
    if len(data.documents):
        upstream["fields"] = fit(attempt, loaded, "fields", "three-way", (0.1, 0.7))
    if not needs["thresholds"]:
        searches["thresholds"] = calibration.search_thresholds(upstream["fields"], data.field_labels)
        alpha, beta = searches["thresholds"].setting
        upstream["fields"] = replace(upstream["fields"], alpha=alpha, beta=beta)
    if not needs["weights"]:
        ties = fit(attempt, loaded, "ties", "afp-ih", (0.7, 0.9), **upstream)
        searches["weights"] = calibration.search_weights(ties.parts, data.tie_scores, tuple(ties.weights.values()))

    with attempt.publishing():
        for name, search in searches.items():
            PARTS[name].use(attempt.dataset, search.setting)
    return {name: {"needs": need, "search": None if need else asdict(searches[name])} for name, need in needs.items()}

from scoring.evaluation.records import start_evaluation
from socialrec.jobs.waiting import run_here
from tests.access.rules import MANAGERS, READERS, Split

RULES = {
    **dict.fromkeys(["evaluation", "evaluation-task", "evaluation-table"], READERS),
    **dict.fromkeys(["evaluation-start", "evaluation-default"], MANAGERS),
    "api-evaluations": Split(READERS, MANAGERS),
}


def arguments(dataset):
    run_here(start_evaluation(dataset, None, "ties"))
    return {"task": "ties", "table": "order"}

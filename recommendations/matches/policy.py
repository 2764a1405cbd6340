"""How a run is read under today's settings. Worked out once for each pairing of the two, not for each request."""

import json
from functools import lru_cache
from typing import cast

from recommendations.matches.wording import Wording
from scoring.methods.matches.conditions import Judge, conditions_of
from scoring.methods.matches.params import MatchParams
from scoring.models import Run
from scoring.parameters import params_for
from scoring.runs import params_of
from socialrec.datasets.models import Dataset


class Policy:
    def __init__(self, run: Run, params: MatchParams) -> None:
        self.conditions = conditions_of(params, run.report["splits"])
        self.has_changed = self.conditions != conditions_of(MatchParams(**run.params), run.report["splits"])
        self.judge = Judge(self.conditions)
        self.wording = Wording(run, params)


def policy_of(dataset: Dataset, run: Run) -> Policy:
    return _policy(run, run.file.name, json.dumps(params_of(dataset, "matches")))


# The file's random name tells apart runs that have had the same primary key, as in a restored database.
@lru_cache(maxsize=16)
def _policy(run: Run, file: str, chosen: str) -> Policy:
    return Policy(run, cast(MatchParams, params_for("matches", run.method, json.loads(chosen))))

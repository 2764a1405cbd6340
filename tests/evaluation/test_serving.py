import numpy as np
import pandas as pd
import pytest

from recommendations.results import results
from scoring.loading import load
from scoring.methods.evaluation.items import served
from scoring.methods.evaluation.lists import TOP
from scoring.methods.items import TASK
from scoring.runs import fitted


@pytest.mark.parametrize("method", TASK.methods)
def test_evaluation_measures_the_lists_that_people_are_served(make_dataset, generated_tables, score, method):
    tables = {kind: generated_tables[kind] for kind in ("users", "items", "friendships")}
    dataset = make_dataset(**tables, ratings=generated_tables["ratings"][::9])
    run, data = score(dataset, "items", method), load(dataset, TASK.tables).data
    one, users = fitted(run).method, np.arange(data.n_users)
    own = one.rank(users, TOP)
    measured = served(one, data, pd.DataFrame({"user": own.user, "candidate": own.candidate}), users)
    shown = pd.concat(results(dataset, run, TOP))
    assert data.items["id"].iloc[measured["candidate"]].tolist() == shown["candidate"].tolist()

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.methods.community import Community
from scoring.methods.matches import TASK
from tests.matches.worlds import fit

CELLS = [
    ["", "a", "B|a", "c; d"],
    ["", "1", "2", "3", "4", "1e300", "nan"],
    ["", *"111111111111111", "2", "3", "4"],
    [""],
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", ["auto", "rules-sr", "item-cf"])
@settings(max_examples=20)
@given(
    seed=st.integers(0, 999),
    n_people=st.sampled_from([1, 2, 5, 60]),
    n_contacts=st.sampled_from([0, 1, 5, 400]),
    replies=st.sampled_from([["positive"], [""], ["positive", "negative", ""]]),
    days=st.sampled_from([[np.nan], [0], [0, 1, 2], [np.nan, *range(0, 90, 9)], [0, 0.1, 0.2, 50, 50]]),
    params=st.sampled_from([{}, {"pairs": [{"wants": "c0", "offers": "c0"}]}, {"agree": ["c3"]}, {"pending_days": 0}]),
)
def test_any_small_dataset_gives_finite_scores_in_order(method, seed, n_people, n_contacts, replies, days, params):
    random = np.random.default_rng(seed)
    users = pd.DataFrame({f"c{n}": random.choice(cells, n_people) for n, cells in enumerate(CELLS)})
    contacts = pd.DataFrame(random.integers(n_people, size=(n_contacts, 2)), columns=["sender", "recipient"]).assign(
        reply=random.choice(replies, n_contacts),
        time=pd.Timestamp("2024-01-01") + pd.to_timedelta(random.choice(days, n_contacts), "D"),
    )
    contacts = contacts.drop_duplicates(["sender", "recipient"])
    fitted = fit(method, Community.from_tables(users=users.assign(id=users.index), contacts=contacts), **params)
    lists = fitted.rank(np.arange(n_people), TASK.depth)
    assert np.isfinite(lists.score).all()
    assert (np.diff(lists.score)[np.diff(lists.user) == 0] <= 0).all()
    assert np.isfinite(fitted.predict(np.array([0, -1, -1]), np.array([-1, 0, -1]))["score"]).all()
    assert len(fitted.rank(np.arange(0), 5).user) == len(fitted.predict(np.arange(0), np.arange(0))["score"]) == 0
    json.dumps(fitted.report(), allow_nan=False)

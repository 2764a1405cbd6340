import numpy as np
import pandas as pd
import pytest

from tests.matches.worlds import contacts, fit

ANSWERED = [("a", "b", "positive", "2009-03-01"), ("c", "b", "", "2009-03-02")]
PENDING = [("d", "b", "", "2009-03-19"), ("e", "b", "", "2009-03-20")]
FAR_OFF = "2142-01-01"


@pytest.mark.parametrize(
    "stray",
    [
        {},
        {"contacts": contacts(*ANSWERED, *PENDING, ("f", "g", "", FAR_OFF))},
        {"interactions": pd.DataFrame([{"user": "f", "to_user": "g", "type": "message", "time": FAR_OFF}])},
        {"ratings": pd.DataFrame([{"user": "f", "item": "x", "time": "2020-01-01"}])},
    ],
)
def test_a_late_row_settles_no_pending_contact(stray):
    tables = {"contacts": contacts(*ANSWERED, *PENDING)} | stray
    assert fit("acceptance", tables).market.success_rate == 0.5


def test_a_message_from_the_future_does_not_make_everyone_else_idle():
    def scores(time):
        messages = pd.DataFrame({"user": ["a", "c"], "to_user": "b", "type": "message", "time": ["2009-03-18", time]})
        method = fit("auto", {"contacts": contacts(*ANSWERED, *PENDING), "interactions": messages})
        return method.predict(np.arange(4), np.arange(1, 5))["score"]

    assert scores(FAR_OFF) == pytest.approx(scores("2009-03-20"))

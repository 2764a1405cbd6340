"""The spellings of times, numbers and answers."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from socialrec.datasets.importing.batches import Origin
from socialrec.datasets.importing.report import ImportRefused
from socialrec.datasets.importing.values import parse_column
from socialrec.datasets.tables import tables

COLUMNS = tables()["ratings"].by_name | tables()["contacts"].by_name | tables()["users"].by_name


def parse(column, *cells, **conventions):
    """The values, with None for a cell that is refused."""
    text = pd.Series(cells, dtype="str", name=column)
    values, checks = parse_column(text, COLUMNS[column], Origin("file", **conventions))
    return [None if any(bad.iloc[n] for bad, _ in checks) else value for n, value in enumerate(values)]


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-25 17:30", "2024-03-25T17:30:00Z", "2024-03-25T19:30:00+02:00", "2024-03-25 17:30:00 UTC"),
        *("2024/3/25 17:30", "2024年3月25日 17:30", "20240325173000", "25/03/2024 17:30", "25.03.24 17:30"),
        *("3/25/2024 5:30 PM", "25 March 2024 17:30", "Mar 25, 2024 5:30 pm", "25-Mar-24 17:30"),
        *("Mon, 25 Mar 2024 12:30:00 EST", "Mon Mar 25 17:30:00 +0000 2024"),
        *("1711387800", "1711387800.0", "1711387800000", "1711387800000000", "45376.7291666667"),
    ],
)
def test_the_usual_spellings_of_a_time(cell):
    assert parse("time", cell) == [pd.Timestamp("2024-03-25 17:30")]


@pytest.mark.parametrize(
    "cell",
    [
        "2024-13-01",
        "2023-02-30",
        "31/31/2024",
        "now",
        "today",
        "March 3",
        "March",
        "Mar 24",
        "17:30",
        "0000-00-00",
        "1.71139E+12",
    ],
)
def test_a_time_is_never_made_up(cell):
    assert parse("time", cell) == [None]


def test_years_and_months_alone_mean_their_first_day():
    assert parse("joined", "2015", "2012-02") == [pd.Timestamp("2015-01-01"), pd.Timestamp("2012-02-01")]
    assert parse("joined", "Feb 2012", "February 2012", "3 Feb 2012") == [pd.Timestamp(2012, 2, d) for d in (1, 1, 3)]


def test_one_telling_date_settles_the_order_for_the_file():
    assert parse("time", "01/02/2024", "13/02/2024")[0] == pd.Timestamp("2024-02-01")
    assert parse("time", "01/02/2024", "02/13/2024")[0] == pd.Timestamp("2024-01-02")


@pytest.mark.parametrize("cells", [["01/02/2024"], ["13/01/2024", "01/13/2024"]])
def test_an_unsettled_order_is_asked_about(cells):
    with pytest.raises(ImportRefused, match="day or the month first"):
        parse("time", *cells)


def test_the_users_word_on_the_order_is_not_overruled():
    assert parse("time", "01/02/2024", "01/13/2024", day_first=True) == [pd.Timestamp("2024-02-01"), None]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["4,5", "1,234"], [4.5, 1.234]),
        (["4.5", "1,234"], [4.5, 1234]),
        (["1.234,5", "1.234"], [1234.5, 1234]),
        (["1,234,567", "1 234", "−2", "1e3", "1.234"], [1234567, 1234, -2, 1000, 1.234]),
        (["five", "inf", "1e400", "1,2,3", "4 stars"], [None] * 5),
    ],
)
def test_numbers_follow_the_files_own_marks(cells, numbers):
    assert parse("rating", *cells) == numbers


def test_a_mark_that_nothing_settles_is_asked_about():
    with pytest.raises(ImportRefused, match="thousands or a fraction"):
        parse("rating", "1.234", likely_decimal_mark=",")
    assert parse("rating", "1.234", decimal_mark=",") == [1234]


def test_counts_are_whole_and_in_range():
    assert parse("fans", "3.0", "1,234", "2.5", "-1", "3000000000") == [3, 1234, None, None, None]


def test_a_reply_may_be_yes_no_true_false_or_a_digit():
    assert parse("reply", "Yes", "TRUE", "1", " positive") == ["positive"] * 4
    assert parse("reply", "no", "False", "0", "NEGATIVE") == ["negative"] * 4
    assert parse("reply", "", "N/A", "maybe") == ["", "", None]


@settings(max_examples=150)
@given(
    column=st.sampled_from(["time", "rating", "fans", "reply", "active"]),
    cells=st.lists(st.text("0123456789-/.,:+ eTZ年٣", max_size=22), min_size=1, max_size=4),
)
def test_no_cell_makes_a_parser_fail(column, cells):
    assert len(parse(column, *cells, day_first=True, decimal_mark=".")) == len(cells)

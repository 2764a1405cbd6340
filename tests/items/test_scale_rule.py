import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.methods.items.params import RatingParams
from scoring.methods.items.scale import STATED, Scale


def scale_of(rows, **stated):
    return Scale.of(np.array(list(rows), float), stated, np.array(list(rows.values())))


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ({1: 1, 4: 3, 5: 4, 55: 1}, ("ratings", 1, 5, None)),
        ({1: 1, 5: 9000}, ("ratings", 1, 5, None)),
        ({-99: 2, 1: 9, 3: 9, 5: 9}, ("ratings", 1, 5, None)),
        ({0: 1, 1: 300, 3: 900, 5: 900, 6: 1, 8: 2, 10: 1}, ("ratings", 1, 5, None)),
        ({1: 6, 4: 1, 5: 2}, ("ratings", 1, 5, None)),
        ({3: 6, 4: 2, 5: 1}, ("ratings", 3, 5, None)),
        ({0.5: 3, 2: 9, 4: 25}, ("ratings", 0.5, 4, None)),
        ({-10: 2, 0: 5, 10: 3}, ("ratings", -10, 10, None)),
        ({0: 990, 1: 1}, ("ratings", 0, 1, None)),
        ({-1: 1, 1: 999}, ("ratings", -1, 1, None)),
        ({0: 60, 5: 4, 8: 20, 10: 16}, ("ratings", 5, 10, 0)),
        ({0: 10, 5: 4, 8: 20, 10: 16}, ("ratings", 0, 10, None)),
        ({1: 8, 2: 2, 24: 1}, ("counts", 1, 2, None)),
        ({1: 50, 2: 20, 3: 9, 4: 3, 5: 1}, ("counts", 1, 5, None)),
        ({0: 60, 1: 20, 2: 5, 3: 1}, ("counts", 0, 3, None)),
        ({-2: 1, 1: 50, 2: 20, 3: 9, 4: 4}, ("counts", -2, 4, None)),
        ({-3: 2, 1: 50, 2: 20, 3: 9}, ("ratings", -3, 3, None)),
        ({1: 40}, ("counts", 1, 1, None)),
        (dict.fromkeys(range(1, 300), 1), ("counts", 1, 299, None)),
    ],
)
def test_the_scale_is_that_of_the_bulk(rows, expected):
    scale = scale_of(rows)
    assert (scale.kind, scale.low, scale.high, scale.no_rating) == expected


def test_four_stars_are_no_dislike_although_nobody_gave_fewer():
    assert scale_of({4: 5, 5: 5}).is_dislike(np.array([1, 4])).tolist() == [True, False]


def test_what_is_stated_prevails():
    harsh = {0: 70, 8: 20, 10: 10}
    assert scale_of(harsh, lowest_rating=0, highest_rating=10).no_rating is None
    assert scale_of({1: 50, 2: 20, 5: 1}, rating_kind="ratings").kind == "ratings"
    assert scale_of({4: 5, 5: 5}, rating_kind="counts").kind == "counts"
    assert {*STATED, "event_types"} == set(RatingParams.model_fields)


@given(st.lists(st.floats(-1e12, 1e12) | st.integers(-2, 12).map(float) | st.just(np.nan), max_size=30))
def test_any_column_gives_grades_from_0_to_1(values):
    column = np.array(values)
    scale = Scale.of(column, {})
    grades = scale.normalise(scale.known(column))
    assert not ((grades < -1e-9) | (grades > 1 + 1e-9)).any()
    assert scale.has_values == (not np.isnan(grades).all())


@pytest.mark.parametrize(("top", "typo"), [(100, 150), (1, 4)])
def test_one_typo_does_not_turn_a_fine_scale_into_counts(top, typo):
    scale = Scale.of(np.append(np.tile(np.linspace(0.2, 1, 81) * top, 3), typo), {})
    assert (scale.kind, scale.high) == ("ratings", top)
    assert scale.is_outlier(np.array([typo])).all()

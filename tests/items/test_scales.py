"""Ratings on scales other than one to five stars."""

import numpy as np
import pandas as pd
import pytest

from scoring.methods.items import TASK
from tests.items.tables import fit

PEOPLE = np.arange(30)
RANDOM = np.random.default_rng(0)
PAIRS = pd.DataFrame(RANDOM.integers(len(PEOPLE), size=(300, 2)), columns=["user", "item"]).drop_duplicates()
# From 0 to 4, with some rows unrated.
STEPS = RANDOM.choice([0, 1, 2, 3, 4, np.nan], len(PAIRS))
HUB = pd.DataFrame({"user": 0, "friend": PEOPLE[1:]})


def fitted(method, ratings):
    return fit(TASK.implementation(method), ratings=PAIRS.assign(rating=ratings), friendships=HUB)[1]


# `influence` is left out, as its published coefficient of variation depends on where the scale starts.
@pytest.mark.parametrize("method", ["auto", "srui", "user-cf", "popularity"])
@pytest.mark.parametrize(("low", "step"), [(0, 25), (-10, 5)])
def test_another_scale_gives_the_same_lists_and_the_same_predictions_on_that_scale(method, low, step):
    stars, other = fitted(method, 1 + STEPS), fitted(method, low + step * STEPS)
    assert other.rank(PEOPLE, 5).candidate.tolist() == stars.rank(PEOPLE, 5).candidate.tolist() != []
    expected = low + step * (stars.predict(PEOPLE, PEOPLE)["score"] - 1)
    assert other.predict(PEOPLE, PEOPLE)["score"] == pytest.approx(expected)


@pytest.mark.parametrize("method", TASK.methods)
@pytest.mark.parametrize("rating", [0, 3.3])
def test_where_all_ratings_are_equal_that_rating_is_predicted_and_everyone_gets_a_list(method, rating):
    found = fitted(method, rating)
    assert set(found.predict(PEOPLE, PEOPLE)["score"]) == {rating}
    assert set(found.rank(PEOPLE, 5).user) == set(PEOPLE)


@pytest.mark.parametrize("method", TASK.methods)
def test_counts_with_a_few_huge_values_still_give_everyone_a_list(method):
    plays = np.random.default_rng(0).integers(1, 200, len(PAIRS)).astype(float)
    plays[0] = 350_000
    assert set(fitted(method, plays).rank(PEOPLE, 5).user) == set(PEOPLE)

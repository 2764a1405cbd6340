import numpy as np
import pandas as pd
import pytest

from scoring.methods.base import CannotFit
from scoring.methods.fields.calibration import search_thresholds, search_weights, thresholds_need, weights_need
from scoring.methods.fields.placement import REGIONS, regions_of
from scoring.methods.fields.three_way import ThreeWay


def voted(scores, regions):
    """A placement of one field, and its labels."""
    ids = [str(number) for number in range(len(scores))]
    labels = pd.DataFrame({"document": ids, "field": "diet", "region": np.take(REGIONS, regions)})
    return ThreeWay(["diet"], pd.DataFrame({"id": ids}), np.array(scores)[:, None], 0.8, 0.7, {}), labels


def test_the_search_finds_planted_thresholds_among_the_55_pairs():
    scores = np.linspace(0.001, 0.999, 300)
    search = search_thresholds(*voted(scores, regions_of(scores, 0.6, 0.3)))
    assert len({trial.setting for trial in search.grid}) == 55
    assert (search.after.setting, search.after.quality) == ((0.6, 0.3), 1)
    assert search.before.setting == (0.8, 0.7)
    assert search.before.quality == pytest.approx(0.5, abs=0.05)
    assert (search.searched, search.held_out) == (200, 100)


def test_each_voted_region_counts_equally():
    search = search_thresholds(*voted([0.05] * 600 + [0.95] * 15 + [0.5] * 2, [0] * 600 + [2] * 15 + [1] * 2))
    quality = {trial.setting: trial.quality for trial in search.grid}
    assert quality[1.0, 0.9] == 0.5  # right for the 600 negatives only; two boundary labels are too few to count
    assert search.after.setting == (0.8, 0.7)  # nothing beats the setting in use


def test_random_labels_flatter_the_search_but_not_the_held_out_figure():
    searches = [
        search_thresholds(*voted(random.random(60), np.arange(60) % 3))
        for random in map(np.random.default_rng, range(20))
    ]
    assert np.mean([max(trial.quality for trial in search.grid) for search in searches]) > 0.42
    assert np.mean([search.after.quality for search in searches]) == pytest.approx(1 / 3, abs=0.05)


def test_the_search_finds_planted_weights_among_the_66_triples():
    parts = np.random.default_rng(0).random((12, 40, 3))
    users, friends = np.indices((12, 40)).reshape(2, -1)
    scores = pd.DataFrame({"user": users, "friend": friends, "score": 10 * parts[users, friends] @ [0.1, 0.7, 0.2]})
    search = search_weights(lambda users, friends: parts[users, friends], scores, (0.4, 0.3, 0.3))
    assert len({trial.setting for trial in search.grid}) == 66
    assert search.after.setting == (0.1, 0.7, 0.2)
    assert search.before.quality < search.after.quality == pytest.approx(1)
    assert (search.searched, search.held_out) == (8, 4)


def test_too_few_labels_are_told_how_many_more():
    placement, labels = voted([0.5] * 24, [2] * 4 + [0] * 20)
    assert thresholds_need(labels[:10]).endswith("collect 11 more positive and 9 more negative.")
    with pytest.raises(CannotFit, match=r"collect 11 more positive\.$"):
        search_thresholds(placement, labels)
    # Only the first tells rankings apart: the second scored everyone alike, and the third too few.
    scores = pd.DataFrame({"user": [1, 1, 1, 2, 2, 2, 3, 3], "score": [1, 5, 9, 7, 7, 7, 1, 9]})
    assert weights_need(scores).endswith("ask 5 more.")


@pytest.mark.parametrize(
    ("held_out_tastes", "adopted"),
    [([0, 0, 0, 0], False), ([0, 0, 0, 1], False), ([0, 0, 1, 1], True), ([1, 1, 1, 1], True)],
)
def test_a_best_cell_that_is_worse_on_held_out_people_is_not_adopted(held_out_tastes, adopted):
    """Each person scores by one of the parts. The searched ones all go by the second, and the first is in use."""
    parts = np.array([[0.0, 1, 0], [0.5, 0.5, 0], [1, 0, 0]])
    users, friends = np.indices((12, 3)).reshape(2, -1)
    tastes = np.ones(12, int)
    tastes[pd.Series(range(12)).sample(frac=1, random_state=0)[::3]] = held_out_tastes
    scores = pd.DataFrame({"user": users, "friend": friends, "score": 1 + 8 * parts[friends, tastes[users]]})
    search = search_weights(lambda _, friends: parts[friends], scores, (1, 0, 0))
    assert search.after.setting != (1, 0, 0)
    assert (search.adopted, search.setting) == (adopted, search.after.setting if adopted else (1, 0, 0))

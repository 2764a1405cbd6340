import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import f1_score, roc_auc_score

from scoring.methods.evaluation.bootstrap import Resamples, interval
from scoring.methods.evaluation.comparison import Comparison
from scoring.methods.evaluation.fields import f1
from scoring.methods.evaluation.results import Measure
from scoring.methods.metrics import auc
from scoring.methods.registry import TASKS


def resamples(units, seed=0):
    return Resamples(units, np.random.default_rng(seed))


def verdict(better="higher", seed=0, **values):
    people, measure = np.arange(len(values["count"])), Measure("m", "M", better)
    comparison, drawn = Comparison("", "", ""), resamples(people, seed)
    for method, own in values.items():
        comparison.add(method.replace("_", "-"), measure, drawn.mean(pd.Series(own)))
    return comparison.verdict(TASKS["ties"], measure, len(people), "people")


def test_an_interval_agrees_with_scipys():
    values = np.random.default_rng(1).exponential(size=200)
    expected = stats.bootstrap([values], np.mean, method="percentile", rng=0).confidence_interval
    draws = resamples(np.arange(200)).mean(pd.Series(values))
    assert draws[0] == pytest.approx(values.mean())
    assert interval(draws) == pytest.approx(expected, abs=0.02)


def test_more_rows_from_the_same_people_do_not_narrow_an_interval():
    values, drawn = pd.Series(np.random.default_rng(1).normal(size=30)), resamples(np.arange(30))
    assert interval(drawn.mean(pd.concat([values] * 50))) == pytest.approx(interval(drawn.mean(values)))


def test_the_interval_of_a_count_of_distinct_values_holds_the_count():
    shown = pd.Series(np.random.default_rng(1).integers(500, size=300), np.arange(300) // 3)
    draws = resamples(np.arange(100)).distinct(shown)
    low, high = interval(draws)
    assert low < draws[0] == shown.nunique() < high


@settings(max_examples=15)
@given(st.lists(st.tuples(st.booleans(), st.booleans(), st.integers(0, 3)), max_size=30))
def test_f1_and_auc_agree_with_scikit_learn(rows):
    voted, placed, scores = map(np.array, zip(*[(True, True, 1), (False, False, 1), *rows], strict=True))
    documents = np.arange(len(voted))
    regions = {side: np.where(v, "positive", "boundary") for side, v in (("region", voted), ("placed", placed))}
    drawn = resamples(documents)
    assert f1(pd.DataFrame({"document": documents, **regions}), drawn)[0] == pytest.approx(f1_score(voted, placed))
    assert drawn.metric(auc, documents, voted, scores)[0] == pytest.approx(roc_auc_score(voted, scores))


def test_a_small_but_steady_lead_wins_though_the_intervals_overlap():
    base = np.linspace(0, 1, 40)
    assert verdict(count=base, afp_ih=base + 0.01) == ("AFP-IH (0.510) wins by M, ahead of Count (0.500).", "afp-ih")
    assert verdict("lower", count=base, afp_ih=base + 0.01)[1] == "count"


def test_the_data_cannot_tell_equal_methods_apart():
    base = np.linspace(0, 1, 40)
    sentence = "The data cannot tell Count (0.500) from AFP-IH (0.500) by M."
    assert verdict(count=base, afp_ih=base, afp_ih_1=base - 1) == (sentence, None)


def test_nine_people_name_no_winner():
    assert verdict(count=np.zeros(9), afp_ih=np.ones(9))[1] is None


def test_noise_seldom_names_a_winner():
    noise = np.random.default_rng(0).normal(size=(100, 2, 50))
    winners = [verdict(seed=seed, count=one, afp_ih=other)[1] for seed, (one, other) in enumerate(noise)]
    assert winners.count(None) >= 88

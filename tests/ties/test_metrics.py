from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as sklearn

from scoring.methods import metrics

quick = settings(max_examples=40)
seeds = st.integers(0, 10_000)


def graded(seed):
    """Three people's grades and scores, with many draws, in no order."""
    random = np.random.default_rng(seed)
    return random.permutation(np.repeat([3, 5, 9], 8)), random.integers(0, 5, 24), random.integers(-2, 4, 24) / 2


@quick
@given(seeds, st.integers(1, 10))
def test_ndcg_equals_scikit_learns_for_each_person(seed, n):
    users, grades, scores = graded(seed)
    expected = {u: sklearn.ndcg_score([2.0 ** grades[users == u] - 1], [scores[users == u]], k=n) for u in (3, 5, 9)}
    assert metrics.ndcg(users, grades, scores, n).to_dict() == pytest.approx(expected)


def test_the_papers_ndcg_overlooks_an_intruder_that_the_standard_one_punishes():
    case = {"users": [1, 1, 1], "grades": [9, 8, 1], "scores": [0.5, 0.4, 0.9], "n": 2}
    assert metrics.paper_ndcg(**case)[1] == 1
    assert metrics.ndcg(**case)[1] == pytest.approx((1 + 511 / np.log2(3)) / (511 + 255 / np.log2(3)))


def test_the_papers_ndcg_punishes_a_wrong_order_of_the_true_top():
    found = metrics.paper_ndcg([1, 1, 1], [2, 1, 0], [0.1, 0.2, 0.3], n=2)
    assert found[1] == pytest.approx((1 + 3 / np.log2(3)) / (3 + 1 / np.log2(3)))


@quick
@given(seeds, st.integers(1, 12))
def test_f1_equals_scikit_learns_precision_recall_and_f1_of_the_two_top_lists(seed, n):
    random = np.random.default_rng(seed)
    grades, scores = random.permutation(10), random.permutation(10)
    expected = sklearn.precision_recall_fscore_support(grades >= 10 - n, scores >= 10 - n, average="binary")[:3]
    assert [metrics.f1_at(np.zeros(10), grades, scores, n)[0]] * 3 == pytest.approx(expected)


def test_f1_of_equal_scores_is_the_mean_over_their_orders():
    users, grades = [0] * 4, [4, 3, 2, 1]
    orders = [metrics.f1_at(users, grades, [9, *order], 2)[0] for order in permutations(range(3))]
    assert metrics.f1_at(users, grades, [9, 0, 0, 0], 2)[0] == pytest.approx(np.mean(orders))


@quick
@given(seeds, st.integers(1, 8))
def test_list_quality_equals_scikit_learns(seed, n):
    random = np.random.default_rng(seed)
    order, relevant = random.permutation(12), np.isin(np.arange(12), random.integers(12, size=4))
    listed = pd.DataFrame({"user": 1, "candidate": order})
    found = metrics.list_quality(listed, pd.DataFrame({"user": 1, "candidate": np.flatnonzero(relevant)}), n)
    rank = np.argsort(order)
    expected = sklearn.precision_recall_fscore_support(relevant, rank < n, average="binary")[:3]
    assert found.loc[1].tolist() == pytest.approx([sklearn.ndcg_score([relevant], [-rank], k=n), *expected])


def test_someone_with_no_list_counts_as_zero():
    listed = pd.DataFrame({"user": [1], "candidate": [5]})
    found = metrics.list_quality(listed, pd.DataFrame({"user": [1, 2], "candidate": [5, 5]}), 1)
    assert found.to_numpy().tolist() == [[1] * 4, [0] * 4]


@quick
@given(seeds)
def test_auc_and_errors_equal_scikit_learns_with_and_without_weights(seed):
    counts, grades, scores = graded(seed)
    truth = np.arange(24) % 3 == 0
    for weights in (np.ones(24), counts):
        assert metrics.auc(truth, scores, weights) == pytest.approx(
            sklearn.roc_auc_score(truth, scores, sample_weight=weights)
        )
        assert metrics.mae(grades, scores, weights) == pytest.approx(
            sklearn.mean_absolute_error(grades, scores, sample_weight=weights)
        )
        assert metrics.rmse(grades, scores, weights) == pytest.approx(
            sklearn.root_mean_squared_error(grades, scores, sample_weight=weights)
        )


def test_auc_of_one_kind_of_case_is_unknown():
    assert np.isnan(metrics.auc([True, True], [0.1, 0.2]))

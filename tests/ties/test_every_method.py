import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.methods.community import Community
from scoring.methods.ties import TASK
from tests.ties.examples import IN, all_pairs, fit, interactions, links, placement, random_community, ranked

pytestmark = pytest.mark.parametrize("name", TASK.methods)


def test_someone_who_only_ever_likes_is_closest_to_whom_they_like_most(name):
    data = Community.from_tables(
        friendships=links("AB", "AC", "AD", "AE"),
        interactions=interactions(("A", "B", "like", 2), ("A", "C", "like", 30), ("A", "E", "like", 9)),
    )
    assert ranked(fit(name, data), data, "A") == ["C", "E", "B", "D"]


def test_someone_with_no_posts_is_ranked_by_interactions_and_resembles_nobody(name):
    data = Community.from_tables(
        friendships=links("AB", "AC", "BD", "CE"),
        posts=pd.DataFrame({"id": [1, 2], "user": ["B", "D"], "text": ["pizza", "football"]}),
        interactions=interactions(("A", "B", "like", 1), ("A", "C", "like", 5)),
    )
    method = fit(name, data, placement(data, [(IN, 0), (0, IN)]))
    assert ranked(method, data, "A") == ["C", "B"]
    assert not np.any(method.rank(np.array([0]), 5).numbers.get("post_similarity", 0))


def test_someone_with_no_friends_has_an_empty_list_and_no_ties(name):
    data = Community.from_tables(users=pd.DataFrame({"id": ["A"]}), friendships=links("BC"))
    method = fit(name, data)
    assert ranked(method, data, "A") == []
    assert method.predict(np.array([0, 1]), np.array([1, 0]))["score"].tolist() == [0, 0]


def test_a_follow_makes_a_friend_in_one_direction(name):
    data = Community.from_tables(follows=links("AB"), interactions=interactions(("B", "C", "like", 1)))
    method = fit(name, data)
    assert [ranked(method, data, user) for user in "ABC"] == [["B"], [], []]


def test_without_links_friends_are_the_people_interacted_with_either_way(name):
    data = Community.from_tables(interactions=interactions(("A", "B", "like", 1), ("B", "B", "reply", 3)))
    method = fit(name, data)
    assert [ranked(method, data, user) for user in "AB"] == [["B"], ["A"]]


def test_equal_friends_order_by_id(name):
    data = Community.from_tables(friendships=links("AD", "AB", "AC"))
    assert ranked(fit(name, data), data, "A") == ["B", "C", "D"]


def test_strangers_and_oneself_score_zero(name):
    method = fit(name, *random_community(1))
    assert method.predict(np.array([-1, 0, -1, 2]), np.array([0, -1, -1, 2]))["score"].tolist() == [0, 0, 0, 0]


@settings(max_examples=10)
@given(st.integers(0, 10_000))
def test_lists_agree_with_predictions_and_strengths_lie_between_zero_and_one(name, seed):
    data, fields = random_community(seed)
    method = fit(name, data, fields)
    lists = method.rank(np.arange(data.n_users), 100)
    assert lists.score.tolist() == method.predict(lists.user, lists.candidate)["score"].tolist()
    strengths = method.strengths(*all_pairs(data))
    assert ((strengths >= 0) & (strengths <= 1 + 1e-9)).all()

from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.methods.base import Context
from scoring.methods.community import Community
from scoring.methods.fields.three_way import ThreeWay
from scoring.methods.metrics import ndcg
from socialrec.datasets.generated import generate
from tests.ties.examples import IN, all_pairs, fit, interactions, links, placement, random_community, ranked


@cache
def planted():
    """A generated community with planted tastes and habits, its fields as found, and its closeness from 1 to 10."""
    made = generate(240, only=["users", "friendships", "posts", "interactions"])
    scored = made.closeness.assign(score=np.rint(1 + 9 * made.closeness["closeness"])).drop(columns="closeness")
    data = Community.from_tables(**made.tables, tie_scores=scored)
    fields = ThreeWay.fit(data, ThreeWay.Params(), Context())
    return data.with_tables(tie_scores=data.tie_scores[:0]), fields, data.tie_scores


def quality(method, truth):
    users, friends = truth["user"].to_numpy(), truth["friend"].to_numpy()
    return ndcg(users, truth["score"], method.predict(users, friends)["score"], 10).mean()


def test_auto_recovers_planted_closeness_better_than_the_count():
    data, fields, truth = planted()
    assert quality(fit("auto", data, fields), truth) > quality(fit("count", data), truth) + 0.05


@pytest.mark.parametrize("with_links", [True, False])
def test_auto_is_no_worse_than_the_count_with_only_ten_peoples_circles(with_links):
    data, _, truth = planted()
    gains = []
    for seeds in np.random.default_rng(0).permutation(data.n_users)[:80].reshape(8, 10):
        sample = data.with_tables(
            interactions=data.interactions[data.interactions[["user", "to_user"]].isin(seeds).any(axis=1)],
            friendships=data.friendships[data.friendships[["user", "friend"]].isin(seeds).any(axis=1) & with_links],
        )
        asked = truth[truth["user"].isin(seeds)]
        gains.append(quality(fit("auto", sample), asked) - quality(fit("count", sample), asked))
    assert np.mean(gains) > 0


def test_scores_improve_the_lists_of_people_who_gave_none():
    data, fields, truth = planted()
    given_by_some, hidden = truth[truth["user"] < 100], truth[truth["user"] >= 100]
    taught = fit("auto", data.with_tables(tie_scores=given_by_some), fields)
    assert quality(taught, hidden) > quality(fit("auto", data, fields), hidden)
    assert "learned from" in taught.report()["notes"][0]


@pytest.mark.parametrize("scorers", [1, 4, 5, 8, 16, 40])
def test_careless_scores_change_nothing(scorers):
    data, fields, truth = planted()
    shuffled = truth.assign(score=np.random.default_rng(scorers).permutation(truth["score"]))
    careless = fit("auto", data.with_tables(tie_scores=shuffled[shuffled["user"] < scorers]), fields)
    assert careless.weights == fit("auto", data, fields).weights


def test_scores_that_are_all_alike_or_of_oneself_change_nothing():
    data, fields, truth = planted()
    for scores in (truth.assign(score=7.0), truth.assign(friend=truth["user"])):
        assert fit("auto", data.with_tables(tie_scores=scores), fields).weights == fit("auto", data, fields).weights


def test_a_list_never_tells_how_a_friend_scored_anyone():
    """Two twins differ only in the scores that they gave and got, so no list may tell them apart."""
    made = generate(120, only=["users", "friendships", "interactions"])
    friend = made.closeness["user"].iloc[0]
    secrets = [("x", friend, 10), ("y", friend, 1), (friend, "x", 10), (friend, "y", 1), ("x", "y", 2), ("y", "x", 9)]
    scores = made.closeness.assign(score=np.rint(1 + 9 * made.closeness["closeness"])).drop(columns="closeness")
    data = Community.from_tables(
        friendships=pd.concat([made.table("friendships"), links(("x", friend), ("y", friend))]),
        interactions=made.table("interactions"),
        tie_scores=pd.concat([scores, pd.DataFrame(secrets, columns=["user", "friend", "score"])]),
    )
    method = fit("auto", data)
    assert "learned from" in method.note
    others = np.arange(data.n_users - 2)
    x, y = np.full_like(others, data.n_users - 2), np.full_like(others, data.n_users - 1)
    for first, second in [((others, x), (others, y)), ((x, others), (y, others))]:
        assert method.predict(*first)["score"].tolist() == method.predict(*second)["score"].tolist()


def test_a_rare_comment_outweighs_as_many_habitual_likes():
    acts = interactions(("A", "B", "like", 3), ("A", "C", "comment", 3), ("A", "D", "like", 40))
    data = Community.from_tables(interactions=acts)
    assert ranked(fit("auto", data), data, "A") == ["D", "C", "B"]


def test_one_rare_reply_does_not_outweigh_a_hundred_likes():
    acts = interactions(("A", "B", "reply", 1), ("A", "C", "like", 100), ("A", "D", "like", 100_000))
    data = Community.from_tables(interactions=acts)
    assert ranked(fit("auto", data), data, "A") == ["D", "C", "B"]


def test_a_like_outside_ones_favourite_field_counts_more():
    data = Community.from_tables(
        posts=pd.DataFrame({"id": list("bcd"), "user": list("BCD"), "text": "words"}),
        interactions=interactions(("A", "B", "like", 3), ("A", "C", "like", 3), ("A", "D", "like", 40)).assign(
            post=list("bcd")
        ),
    )
    assert ranked(fit("auto", data, placement(data, [(IN, 0), (0, IN), (IN, 0)])), data, "A") == ["D", "C", "B"]


def test_likes_for_someone_who_seldom_posts_count_more():
    data = Community.from_tables(
        posts=pd.DataFrame({"id": range(10), "user": list("BBBBBBBBBC"), "text": "words"}),
        interactions=interactions(("A", "B", "like", 3), ("A", "C", "like", 3)).assign(post=[0, 9]),
    )
    assert ranked(fit("auto", data), data, "A") == ["C", "B"]


@pytest.mark.parametrize(
    "column", [{"time": [None, "2020-01-01", "2023-01-01", "2024-01-01"]}, {"weight": [0, 2, None, 30]}]
)
def test_a_later_or_heavier_interaction_counts_more(column):
    data = Community.from_tables(interactions=interactions(*(("A", key, "call", 1) for key in "BCDE")).assign(**column))
    assert ranked(fit("auto", data), data, "A") == ["E", "D", "C", "B"]


def test_with_links_alone_their_weights_and_common_friends_decide():
    plain = Community.from_tables(friendships=links("AB", "AC", "AD", "CD"))
    assert ranked(fit("auto", plain), plain, "A") == ["C", "D", "B"]
    weighted = Community.from_tables(friendships=links("AB", "AC", "AD", "CD").assign(weight=[9, 1, 2, 1]))
    assert ranked(fit("auto", weighted), weighted, "A") == ["B", "D", "C"]


@settings(max_examples=15)
@given(st.integers(0, 10_000))
def test_renaming_people_changes_no_score(seed):
    data, _ = random_community(seed)
    new = np.random.default_rng(seed).permutation(data.n_users)
    columns = {"friendships": "user friend", "follows": "user friend", "interactions": "user to_user", "posts": "user"}
    renamed = data.with_tables(
        **{
            kind: getattr(data, kind).assign(**{name: new[getattr(data, kind)[name]] for name in names.split()})
            for kind, names in columns.items()
        }
    )
    users, others = all_pairs(data)
    expected = fit("auto", data).predict(users, others)["score"]
    assert fit("auto", renamed).predict(new[users], new[others])["score"] == pytest.approx(expected)

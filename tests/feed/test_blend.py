"""How a feed's blend is learned, spread over authors, and measured."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import socialrec
from scoring.methods.base import Context
from scoring.methods.feed.blend import IN_A_ROW, MOST_BY_ONE, spread
from scoring.methods.feed.posts import Posts, reactions
from scoring.methods.feed.replay import first_reactions, replay

TOPICS = ["sourdough", "cricket", "violin", "gardening"]


def forum(posts=120):
    """Generated: a post a day by one of many authors, and readers who like their own topic's a few days late."""
    days = pd.date_range("2020-01-01", periods=posts)
    written = pd.DataFrame({"id": range(posts), "user": range(posts), "text": TOPICS * (posts // 4), "time": days})
    likes = pd.concat(
        pd.DataFrame({"user": f"r{reader}", "to_user": chosen["user"], "post": chosen["id"], "time": chosen["time"]})
        for reader in range(12)
        if len(chosen := written[reader % 4 :: 4])
    )
    return socialrec.load(
        posts=written, interactions=likes.assign(type="like", time=likes["time"] + pd.Timedelta("60h"))
    )


@given(st.lists(st.tuples(st.floats(-50, 50), st.integers(0, 7)), max_size=40))
def test_spreading_keeps_every_post_and_an_author_waits_while_another_may_go(rows):
    odds, authors = np.array([row[0] for row in rows]), np.array([row[1] for row in rows])
    order = list(spread(odds, authors))
    by, scores = [authors[place] for place, _ in order], [score for _, score in order]
    assert sorted(place for place, _ in order) == list(range(len(rows)))
    assert scores == sorted(scores, reverse=True)
    for turn, author in enumerate(by):
        recent = by[max(0, turn - IN_A_ROW + 1) : turn]
        assert recent.count(author) < MOST_BY_ONE or all(recent.count(other) >= MOST_BY_ONE for other in by[turn:])


def test_auto_learns_that_readers_keep_to_their_topics_and_beats_both_baselines():
    found = socialrec.evaluate(forum(), "feed", ["no-fields", "newest", "most-discussed"])
    assert found.winner == "no-fields"


def test_a_replayed_visit_knows_nothing_of_what_came_later():
    data, context = forum(40).community(), Context()
    posts, rows = Posts.of(data, context), reactions(data, context.now)
    visit = next(replay(data, posts, rows, first_reactions(posts, rows)[60:], context))
    is_chosen = visit.posts == visit.post
    assert posts.days[visit.posts].max() == posts.days[visit.post] + 2
    assert [visit.features[name][is_chosen].item() for name in ("closeness", "discussion", "seen")] == [0, 0, 0]


@pytest.mark.parametrize("seed", range(2))
def test_a_visit_is_offered_the_same_posts_whether_or_not_earlier_ones_were_replayed(seed, monkeypatch):
    monkeypatch.setattr("scoring.methods.feed.base.POOL", 12)
    monkeypatch.setattr("scoring.methods.feed.replay.MOST_PERIODS", 1)
    random = np.random.default_rng(seed)

    def times(count):
        return pd.Timestamp("2020-01-01") + pd.to_timedelta(random.random(count) * 100, "D")

    written = pd.DataFrame({"id": range(40), "user": random.integers(9, size=40), "text": "tea", "time": times(40)})
    likes = {"post": random.integers(40, size=300), "count": random.permutation(10**6)[:300] + 1, "time": times(300)}
    # Strangers like the posts, so that all a reader is offered is the pool.
    likes |= {"user": [f"r{number}" for number in range(300)], "to_user": "nobody", "type": "like"}
    data, context = socialrec.load(posts=written, interactions=pd.DataFrame(likes)).community(), Context()
    posts, rows = Posts.of(data, context), reactions(data, context.now)
    asked = first_reactions(posts, rows)[-60:]
    in_turn = list(replay(data, posts, rows, asked, context))
    for number in (20, 40, 59):
        (alone,) = replay(data, posts, rows, asked[number : number + 1], context)
        assert alone.posts.tolist() == in_turn[number].posts.tolist()


def test_the_library_gives_a_feed_in_ids_with_reasons():
    model = socialrec.fit(forum(), "feed", "no-fields")
    found = model.recommend(["r0"], top=3, reasons=True)
    assert min(model.fitted.weights.values()) >= 0
    assert found["reasons"][0] == ["From beyond their friends."]
    assert model.predict(found[["user", "candidate"]])["score"].tolist() == pytest.approx(found["score"].tolist())


def test_with_no_times_evaluation_says_what_it_needs():
    data = socialrec.load(posts=pd.DataFrame({"id": ["p"], "user": ["a"], "text": ["hello"]}))
    assert "have a time and name a post" in socialrec.evaluate(data, "feed").verdict

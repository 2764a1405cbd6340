"""Feeds and similar posts, through their endpoints and pages."""

import pandas as pd
import pytest
from django.core.files.storage import default_storage
from django.urls import reverse

from recommendations.feed import posts as stored_posts
from tests.ties.examples import interactions, links

TOWN = "/api/v1/datasets/town/"


def posts(*rows):
    """From rows of id, author, day of June 2024 and, optionally, text."""
    rows = [(key, user, day and f"2024-06-{day:02}", *(text or [""])) for key, user, day, *text in rows]
    return pd.DataFrame(rows, columns=["id", "user", "time", "text"])


@pytest.fixture
def circle(make_dataset):
    """A is close to B and not to C. S and Z have no friends."""
    return make_dataset(
        users={"id": [*"ABCSZ"]},
        friendships=links("AB", "AC"),
        interactions=interactions(("A", "B", "like", 20)),
        posts=posts(("b", "B", 28, "rye sourdough"), ("c", "C", 29, "rye whisky"), ("s", "S", 30), ("a", "A", 1)),
    )


@pytest.fixture(params=["ties", "feed"])
def served(request, circle, score):
    """By the feed's own run, and as after an upgrade, when there is only one of ties."""
    score(circle, request.param, "auto")
    return circle


@pytest.fixture
def ask(circle, api, reader):
    def get(path="users/A/feed/", status=200, **query):
        response = api(reader, circle).get(TOWN + path, query)
        assert response.status_code == status, response.content
        return response.json()

    return get


def ids(answer):
    return "".join(row["id"] for row in answer["results"])


def test_a_close_friends_post_comes_first_and_a_strangers_is_marked(served, ask):
    found = ask()
    assert ids(found) == "bcs"
    assert [(row["beyond_friends"], row["reasons"][0]["code"]) for row in found["results"]] == [
        (False, "friend"),
        (False, "friend"),
        (True, "beyond_friends"),
    ]
    assert (found["results"][0]["strength"], found["results"][0]["author"]["id"]) == (1, "B")


def test_someone_with_no_friends_and_a_visitor_get_the_latest(served, ask, api, reader):
    assert ids(ask("users/Z/feed/")) == ids(ask("feed/")) == "scba"
    assert ids(api(reader, served).get(ask("feed/", limit=1)["next"]).json()) == "c"


def test_a_new_post_appears_at_once_and_one_from_the_future_ages_no_other(served, add_rows, ask):
    before = ask()["results"][0]["score"]
    add_rows(served, posts=[{"id": "f", "user": "Z", "text": "", "time": "2999-01-01"}])
    assert (ids(ask()), ask()["results"][0]["score"]) == ("bcsf", before)
    add_rows(served, posts=posts(("n", "newcomer", 30)))
    assert "n" in ids(ask())


@pytest.mark.parametrize("most", [1, 3, 4, 9])
def test_the_newest_posts_are_the_dated_and_then_the_rest_by_id(make_dataset, monkeypatch, most):
    times = {"a": None, "b": "2024-06-01", "c": "2200-01-01", "d": "2024-06-02", "e": "2024-06-02", "f": None}
    dataset = make_dataset(posts={"id": [*times], "user": [*times], "text": "", "time": [*times.values()]})
    monkeypatch.setattr(stored_posts, "NEWEST", most)
    monkeypatch.setattr(stored_posts, "FLOOD_ROUNDS", 1)
    assert "".join(one.key for one in stored_posts.newest(dataset)) == "debacf"[:most]


def test_a_half_life_replaces_the_blends_own_fading(served, add_rows, ask):
    add_rows(served, posts=posts(("b", "B", 10)))
    assert (ids(ask(half_life=1)), ids(ask(half_life=365))) == ("csb", "bcs")
    ask(half_life=0, status=400)


def test_no_author_floods_a_page_and_paging_gives_each_post_once(served, add_rows, ask, api, reader):
    others = [(f"x{n}", f"X{n}", 1) for n in range(20)]
    add_rows(served, posts=posts(*((f"b{n}", "B", 30) for n in range(9)), *others))
    found, address = [], f"{TOWN}users/A/feed/?limit=10"
    while address:
        page = api(reader, served).get(address).json()
        found, address = found + page["results"], page["next"]
    assert found == ask(limit=100)["results"]
    assert [row["author"]["id"] for row in found[:20]].count("B") == 4


@pytest.mark.parametrize("task", ["ties", "feed"])
def test_an_author_of_all_the_newest_posts_crowds_nobody_out(circle, add_rows, score, ask, task):
    add_rows(circle, posts=posts(*((f"0{n}", "bot", 30) for n in range(600))))
    score(circle, task, "auto")
    assert set(ids(ask("feed/"))) >= set("abcs")
    assert ids(ask("users/bot/feed/")) == "scba"


def test_similar_posts_leave_out_a_distrusted_author(circle, add_rows, score, ask):
    score(circle, "feed")
    add_rows(circle, follows=[{"user": "Z", "friend": "C", "weight": -1}])
    assert (ids(ask("posts/b/similar/", user="S")), ids(ask("posts/b/similar/", user="Z"))) == ("c", "")


@pytest.mark.parametrize(
    "change",
    [
        {"blocks": [{"user": "S", "other": "A"}]},
        {"users": [{"id": "S", "active": False}]},
        {"follows": [{"user": "A", "friend": "S", "weight": -1}]},
    ],
)
def test_the_posts_of_the_blocked_inactive_or_distrusted_go_at_once(served, add_rows, ask, change):
    add_rows(served, **change)
    assert ids(ask()) == "bc"


def test_a_readers_words_lift_a_post_and_one_that_they_answered_comes_last(circle, add_rows, score, ask):
    add_rows(circle, interactions=[{"user": "Z", "to_user": "B", "type": "like", "post": "b"}])
    add_rows(circle, posts=posts(("t", "S", 29, "sourdough")))
    score(circle, "feed")
    found = ask("users/Z/feed/")
    assert (ids(found)[0], ids(found)[-1]) == ("t", "b")
    assert "words" in [reason["code"] for reason in found["results"][0]["reasons"]]


def test_a_feed_is_served_while_its_fit_is_missing(circle, score, ask):
    default_storage.delete(score(circle, "feed").file.name)
    assert sorted(ids(ask())) == [*"bcs"]


def test_similar_posts_follow_blocks_and_deletions(circle, add_rows, score, ask, api, manager, signed_in, reader):
    score(circle, "feed", "no-fields")
    assert ids(ask("posts/b/similar/")) == "c"
    assert "rye whisky" in signed_in(reader).get(reverse("post", args=["town", "b"])).text
    add_rows(circle, blocks=[{"user": "C", "other": "A"}], posts=posts(("n", "S", 30, "rye")))
    assert ids(ask("posts/b/similar/", user="A")) == ""
    assert "since the last run" in ask("posts/n/similar/")["why_empty"]
    api(manager, circle).delete(f"{TOWN}posts/", {"id": "c"})
    assert ids(ask("posts/b/similar/")) == ""
    ask("posts/c/similar/", status=404)
    ask("posts/b/similar/", user="nobody", status=404)


def test_posts_are_scored_by_id(circle, score, ask, api, reader):
    score(circle, "feed")
    pairs = [{"user": "A", "candidate": post} for post in ("b", "unknown")]
    found = api(reader, circle).post(f"{TOWN}predictions/", {"task": "feed", "pairs": pairs}).json()["results"]
    assert [row["score"] for row in found] == pytest.approx([ask()["results"][0]["score"], 0])

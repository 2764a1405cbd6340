"""Reasons are true of the tables as they are, and name only those who may be named."""

import pytest

from recommendations.lists import ListReader
from recommendations.records import all_people, find_person
from socialrec.datasets.models import Dataset
from tests.items.tables import links, ratings


@pytest.fixture
def club(make_dataset):
    """Me and three friends: two rated the tea well and one bought it. The star, a stranger, rated it well too."""
    crowd = [(f"n{number}", item, 5) for number in range(25) for item in ("tea", "cup")]
    return make_dataset(
        users={"id": ["star"], "fans": [500]},
        friendships=links(("me", "ann"), ("me", "bo"), ("me", "buyer"), ("ann", "star")),
        ratings=ratings(
            *crowd,
            *[(user, "tea", 5) for user in ("ann", "bo", "star")],
            *[("buyer", item, None) for item in ("tea", "pills")],
            ("me", "cup", 5),
            ("n0", "mud", 1),
        ),
    )


def reasons(dataset, run, item):
    dataset.refresh_from_db()
    rows = ListReader(dataset, run).page(find_person(dataset, "me")).rows
    return {reason["code"]: reason["text"] for row in rows if row["id"] == item for reason in row["reasons"]}


def test_a_purchase_is_not_called_a_like_and_names_nobody_unless_that_is_allowed(club, score):
    auto, srui = score(club, "items", "auto"), score(club, "items", "srui")
    assert reasons(club, auto, "pills")["friends_liked"] == "Chosen by 1 friend."
    assert reasons(club, srui, "pills")["neighbours_liked"] == "Chosen by 1 person, close to them in the network."
    Dataset.objects.update(reasons_name_buyers=True)
    assert reasons(club, auto, "pills")["friends_liked"] == "Chosen by buyer in their circle."


def test_an_influential_stranger_is_not_named(club, score):
    assert reasons(club, score(club, "items"), "tea")["influential_backer"] == "Backed by an influential reviewer."


def test_friends_are_counted_by_their_ratings_and_links_as_they_are_now(club, score, add_rows):
    run = score(club, "items", "auto")
    assert reasons(club, run, "tea")["friends_liked"] == "Liked by ann and bo in their circle."
    add_rows(club, ratings=ratings(("ann", "tea", 1)))
    assert reasons(club, run, "tea")["friends_liked"] == "Liked by bo in their circle."
    add_rows(club, friendships=links(("me", "bo", -1), ("me", "buyer", -1)))
    assert "friends_liked" not in reasons(club, run, "tea")


@pytest.mark.parametrize("before_the_run", [True, False])
def test_nothing_is_said_to_resemble_a_one_star_item(club, score, add_rows, before_the_run):
    run = score(club, "items", "auto")
    assert reasons(club, run, "tea")["similar_item"] == "Resembles cup, one of their own items."
    add_rows(club, ratings=ratings(("me", "cup", 1)))
    assert "similar_item" not in reasons(club, score(club, "items", "auto") if before_the_run else run, "tea")


def test_popularity_is_counted_again_after_a_change(club, score, add_rows):
    run = score(club, "items", "popularity")
    add_rows(club, ratings=ratings(("late", "tea", 4)))
    assert reasons(club, run, "tea") == {"popular": "Popular: rated or chosen by 30 people."}


def test_an_empty_list_says_why(club, score):
    page = ListReader(club, score(club, "items", "popularity"), {"category": "Toys"}).page(find_person(club, "me"))
    assert page.why_empty.startswith("No item in “Toys” is left for me.")


@pytest.mark.parametrize("explicit", [True, False])
def test_stored_evidence_says_what_the_tables_would(make_dataset, generated_tables, score, explicit):
    tables = {kind: generated_tables[kind] for kind in ("users", "friendships", "follows", "interactions", "ratings")}
    tables["ratings"] = tables["ratings"].dropna(subset="rating") if explicit else tables["ratings"][["user", "item"]]
    dataset = make_dataset(**tables)
    run = score(dataset, "items", "auto")

    def pages():
        return [ListReader(dataset, run).page(person).rows for person in all_people(dataset)]

    trusted = pages()
    assert run.report.pop("likes_are_explicit") is explicit
    assert trusted == pages()
    assert {"friends_liked", "similar_item"} <= {
        why["code"] for rows in trusted for row in rows for why in row["reasons"]
    }

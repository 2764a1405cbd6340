import pytest

from recommendations.lists import ListReader
from recommendations.records import find_person
from socialrec.datasets.models import Friendship
from socialrec.datasets.writing import changing
from tests.ties.examples import interactions, links


@pytest.fixture
def circle(make_dataset):
    """A has the friends B, C and D, and also talks to E."""
    return make_dataset(
        friendships=links("AB", "AC", "AD", "BC"),
        interactions=interactions(
            ("A", "C", "like", 12), ("C", "A", "like", 1), ("A", "B", "like", 1), ("A", "E", "like", 11)
        ),
    )


def rows(dataset, run, person="A"):
    dataset.refresh_from_db()
    return {row["id"]: row for row in ListReader(dataset, run).page(find_person(dataset, person)).rows}


def texts(row):
    return [reason["text"] for reason in row["reasons"]]


def test_friends_come_closest_first_each_with_true_reasons(circle, score):
    found = rows(circle, score(circle, "ties", "afp-ih"))
    assert list(found) == ["C", "B", "D"]
    assert texts(found["C"])[:2] == ["12 interactions sent, 1 received.", "1 friend in common."]
    assert texts(found["B"]) == ["1 interaction sent, none received.", "1 friend in common."]
    assert texts(found["D"]) == ["A friend, with no interactions between them yet."]


def test_the_count_gives_no_reason_that_it_does_not_use(circle, score):
    found = rows(circle, score(circle, "ties", "count"), "B")
    assert texts(found["A"]) == ["1 interaction received, none sent."]


@pytest.mark.parametrize(
    "change",
    [
        {"blocks": [{"user": "A", "other": "C"}]},
        {"blocks": [{"user": "C", "other": "A"}]},
        {"users": [{"id": "C", "active": False}]},
    ],
)
def test_a_blocked_or_inactive_friend_leaves_the_list_without_a_run(circle, score, add_rows, change):
    run = score(circle, "ties", "afp-ih")
    add_rows(circle, **change)
    assert list(rows(circle, run)) == ["B", "D"]


def test_a_former_friend_leaves_the_list_without_a_run(circle, score):
    run = score(circle, "ties", "afp-ih")
    with changing(circle):
        Friendship.objects.filter(user__key__in="AC", friend__key__in="AC").delete()
    assert list(rows(circle, run)) == ["B", "D"]


def test_a_new_friend_is_ranked_by_what_the_run_knows_of_them(circle, score, add_rows):
    run = score(circle, "ties", "afp-ih")
    add_rows(circle, friendships=links("ZA", "EA", "AY"))
    found = rows(circle, run)
    assert [(key, row["fallback"]) for key, row in found.items()] == [(key, key in "YZ") for key in "CEBDYZ"]
    assert texts(found["E"])[:2] == ["A new friend since the last run.", "11 interactions sent, none received."]
    assert texts(rows(circle, run, "Z")["A"]) == ["A new friend since the last run."]


def test_without_links_a_first_interaction_makes_a_friend(make_dataset, score, add_rows):
    dataset = make_dataset(interactions=interactions(("A", "B", "like", 1)))
    run = score(dataset, "ties", "afp-ih")
    add_rows(dataset, interactions=interactions(("C", "A", "like", 1), ("A", "A", "reply", 1)))
    assert list(rows(dataset, run)) == ["B", "C"]

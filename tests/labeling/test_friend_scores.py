import re

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from labeling.links import issue_links
from labeling.models import Pass, ScoreLink, TieScore
from socialrec.datasets.erasing import erase_person
from socialrec.datasets.models import Person

USERS = {
    "id": ["ann", "a/b", "007", "dee", "eve", "fay", "gus"],
    "name": ["Ann", "Émile", "张三", "Dee", "Eve", "Twin", "Twin"],
    "active": [True, True, True, False, True, True, True],
}


def link_of(dataset, person="ann"):
    [link] = issue_links(dataset, [Person.objects.get(key=person)], days=1)
    return reverse("score-friends", args=[link.token])


def listed(url, **query):
    return [(friend.id, friend.score) for friend in Client().get(url, query).context["rows"]]


@pytest.fixture
def dataset(make_dataset):
    return make_dataset(
        users=USERS,
        friendships={"user": ["ann", "ann", "ann"], "friend": ["a/b", "dee", "eve"]},
        follows={"user": ["ann", "fay"], "friend": ["007", "ann"]},
        blocks=[{"user": "eve", "other": "ann"}],
        interactions={"user": ["gus", "gus"], "to_user": ["ann", "gus"], "type": "like"},
    )


def test_a_link_lists_only_the_persons_own_reachable_friends(dataset):
    assert listed(link_of(dataset)) == [("a/b", None), ("007", None)]


def test_someone_with_no_links_scores_those_they_interacted_with(dataset):
    assert listed(link_of(dataset, "gus")) == [("ann", None)]


@pytest.mark.parametrize(("words", "found"), [("éMI", "a/b"), ("emile", "a/b"), ("张", "007"), (" 007 ", "007")])
def test_search_finds_names_and_ids(dataset, words, found):
    assert listed(link_of(dataset), q=words) == [(found, None)]


def test_a_link_keeps_a_named_friends_address_to_itself(make_dataset, monkeypatch):
    monkeypatch.setattr("labeling.views.friend_scores.FRIENDS_AT_A_TIME", 1)
    ids = ["ann", "bo@secret.example", "cy@secret.example"]
    users, follows = {"id": ids, "name": ["Ann", "Bo", "Cy"]}, {"user": "ann", "friend": ids[1:]}
    url = link_of(make_dataset(users=users, follows=follows))
    first = Client().get(url)
    second = Client().get(url, {"after": first.context["after"]})
    assert ("Bo" in first.text, "Cy" in second.text, "secret" in first.text + second.text) == (True, True, False)
    assert listed(url, q="secret") == []
    assert Client().post(url, {"friend": ids[2], "score": 3}).status_code == 404
    [handle] = re.findall(r'name="friend" value="(.*?)"', second.text)
    assert Client().post(url, {"friend": handle, "score": 7}).status_code == 200
    assert list(TieScore.objects.values_list("friend__key", "score")) == [(ids[2], 7)]


def test_friends_who_share_a_name_are_told_apart_by_a_part_of_their_addresses(make_dataset):
    ids = ["ann", "alex.kim@one.example", "alex.kim2@one.example", "bo@two.example"]
    users, follows = {"id": ids, "name": ["Ann", "Alex Kim", "alex kim", "Bo"]}, {"user": "ann", "friend": ids[1:]}
    page = Client().get(link_of(make_dataset(users=users, follows=follows))).text
    assert set(re.findall(r"[\w.…]+@\w+\.example", page)) == {"a…m@one.example", "a…2@one.example"}


def test_answers_are_saved_changed_and_resumed(dataset):
    url = link_of(dataset)
    for score in ("pass", 4, 9, 9):
        assert Client().post(url, {"friend": "a/b", "score": score}).status_code == 200
    assert (listed(url), listed(url, show="done")) == ([("007", None)], [("a/b", 9)])
    dataset.refresh_from_db()
    assert dataset.counts["tie_scores"] == 1
    Client().post(url, {"friend": "a/b", "score": "pass"})
    dataset.refresh_from_db()
    assert (listed(url, show="done"), dataset.counts["tie_scores"]) == ([("a/b", None)], 0)


@pytest.mark.parametrize(
    ("friend", "score", "status"),
    [("a/b", 0, 400), ("a/b", 11, 400), ("a/b", "", 400), ("\0", 5, 404), ("gus", 5, 404), ("ann", 5, 404)],
)
def test_a_bad_answer_stores_nothing(dataset, friend, score, status):
    assert Client().post(link_of(dataset), {"friend": friend, "score": score}).status_code == status
    assert not TieScore.objects.exists()


@pytest.mark.parametrize("end", ["expired", "revoked", "replaced", "deactivated"])
def test_a_link_that_has_ended_neither_reads_nor_writes_and_its_scores_stay(dataset, manager, signed_in, end):
    url = link_of(dataset)
    Client().post(url, {"friend": "a/b", "score": 3})
    {
        "expired": lambda: ScoreLink.objects.update(expires=timezone.now()),
        "revoked": lambda: signed_in(manager).post(reverse("score-link", args=["town", ScoreLink.objects.get().pk])),
        "replaced": lambda: link_of(dataset),
        "deactivated": lambda: Person.objects.filter(key="ann").update(active=False),
    }[end]()
    assert Client().get(url).status_code == Client().post(url, {"friend": "a/b", "score": 8}).status_code == 404
    assert TieScore.objects.get().score == 3


def test_a_link_opens_nothing_else(dataset):
    client, url = Client(), link_of(dataset)
    client.get(url)
    assert client.get(reverse("person", args=["town", "ann"])).url.startswith(reverse("login"))
    token = {"Authorization": f"Token {ScoreLink.objects.get().token}"}
    assert client.get("/api/v1/datasets/town/tie_scores/", headers=token).status_code == 401


def test_only_the_author_and_managers_read_a_score(dataset, manager, reader, labeler, api):
    Client().post(link_of(dataset), {"friend": "a/b", "score": 3})
    assert listed(link_of(dataset, "a/b")) == [("ann", None)]
    answers = [api(who, dataset).get("/api/v1/datasets/town/tie_scores/") for who in (manager, reader, labeler)]
    assert [answer.status_code for answer in answers] == [200, 403, 403]
    assert answers[0].json()["results"] == [{"user": "ann", "friend": "a/b", "score": 3}]


def test_two_thousand_friends_come_a_few_at_a_time_and_none_is_missed(make_dataset):
    ids = [f"f{number:04}" for number in range(2000)]
    url = link_of(make_dataset(friendships={"user": "ann", "friend": ids}))
    with CaptureQueriesContext(connection) as queries:
        assert [friend for friend, _ in listed(url)] == ids[:25]
    assert len(queries) <= 6
    Client().post(url, {"friend": ids[24], "score": 5})
    assert [friend for friend, _ in listed(url, after=ids[24])] == ids[25:50]


def test_a_manager_makes_links_by_id_or_name(dataset, manager, signed_in):
    client, url = signed_in(manager), reverse("score-links", args=["town"])
    faults = client.post(url, {"people": "ann\nTwin\nnobody\ndee", "days": 7}).context["form"].errors["people"]
    assert [fault.split()[0] for fault in faults] == ["Several", "Nobody", "“dee”"]
    assert not ScoreLink.objects.exists()
    client.post(url, {"people": " ann \r\n\r\n张三\r\nAnn", "days": 7})
    assert sorted(link.person.key for link in ScoreLink.objects.all()) == ["007", "ann"]


def test_links_are_made_and_revoked_over_the_api(dataset, manager, api):
    client = api(manager, dataset)
    link = client.post(reverse("api-score-links", args=["town"]), {"person": "a/b"}).json()
    assert Client().get(link["url"]).status_code == 200
    client.delete(reverse("api-score-link", args=["town", link["id"]]))
    assert Client().get(link["url"]).status_code == 404


def test_erasing_a_person_removes_their_link_and_passes(dataset):
    Client().post(link_of(dataset), {"friend": "a/b", "score": "pass"})
    erase_person(dataset, Person.objects.get(key="ann"))
    assert not ScoreLink.objects.exists()
    assert not Pass.objects.exists()


@pytest.mark.parametrize("kind", ["friendships", "follows"])
def test_a_link_with_a_negative_weight_is_no_friend_to_score(make_dataset, kind):
    links = {"user": ["ann", "ann", "ann", "eve"], "friend": ["bo", "cy", "dee", "bo"], "weight": [-1, 1, None, -1]}
    likes = {"user": "eve", "to_user": ["bo", "cy"], "type": "like"}
    dataset = make_dataset(**{kind: links}, interactions=likes)
    assert listed(link_of(dataset)) == [("cy", None), ("dee", None)]
    assert listed(link_of(dataset, "eve")) == [("cy", None)]
    assert Client().post(link_of(dataset), {"friend": "bo", "score": 5}).status_code == 404


def test_a_manager_still_sees_a_score_after_a_block(dataset, add_rows, manager, signed_in):
    url = link_of(dataset)
    Client().post(url, {"friend": "a/b", "score": 3})
    add_rows(dataset, blocks=[{"user": "a/b", "other": "ann"}])
    page = signed_in(manager).get(reverse("score-link", args=["town", ScoreLink.objects.get().pk]))
    assert [(friend.id, friend.score) for friend in page.context["page"].rows] == [("a/b", 3)]
    assert "0 of 1 scored" in signed_in(manager).get(reverse("score-links", args=["town"])).text
    assert listed(url, show="done") == []

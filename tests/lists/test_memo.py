"""What a process remembers between requests never outlives a write, whichever process made it."""

import pytest
import requests
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from recommendations.memo import memo
from recommendations.records import Records, find_people
from scoring.task_settings import update_params
from socialrec.accounts.models import Token
from socialrec.datasets.erasing import hide_rows

BASE = "/api/v1/datasets/town"
METHODS = {"ties": "count", "items": "auto", "matches": "acceptance"}


def test_every_write_shows_at_the_next_read_in_every_process(start, town, score, manager, client):
    server = start("serve", "--port", 0, "--processes", 1, "--no-worker")
    for task, method in METHODS.items():
        score(town, task, method)
    headers = {"Authorization": f"Token {Token.issue(manager, town, True)}"}

    def write(method, table, body):
        answer = requests.request(method, f"{server.url}{BASE}/{table}/", json=body, headers=headers)
        assert answer.ok, answer.text

    def read(person, name):
        """By the server and by this process, which must agree. Both remember what they read."""
        path = f"{BASE}/users/{person}/{name}/"
        there, here = requests.get(server.url + path, headers=headers), client.get(path, headers=headers)
        assert there.status_code == here.status_code
        assert there.json().get("results") == here.json().get("results")
        return here.json().get("results", here.status_code)

    def ids(name):
        return [row["id"] for row in read(person, name)]

    def named():
        return [key for row in read(person, "items") for reason in row["reasons"] for key in reason["people"]]

    for row in requests.get(f"{server.url}{BASE}/users/", headers=headers).json()["results"]:
        person = row["id"]
        if len(ids("friends")) >= 8 and len(ids("matches")) >= 5 and len(set(named())) >= 3:
            break
    else:
        pytest.fail("Nobody has lists that are long enough.")
    with CaptureQueriesContext(connection) as queries:
        read(person, "friends")
    assert len(queries) == 3  # the token, the run, and the person with their list and blocks

    changes = [
        lambda other: write("POST", "blocks", {"user": other, "other": person}),
        lambda other: write("POST", "users", {"id": other, "active": False}),
        lambda other: write("DELETE", "users", {"id": other}),
    ]
    for shown in (named, lambda: ids("friends"), lambda: ids("matches")):
        for change in changes:
            change(other := shown()[0])
            assert other not in shown()
    assert read(other, "friends") == 404

    for table, name in (("users", "friends"), ("items", "items")):
        write("POST", table, {"id": ids(name)[0], "name": "Renamed"})
        assert read(person, name)[0]["name"] == "Renamed"

    for change in [
        lambda item: write("POST", "items", {"id": item, "hidden": True}),
        lambda item: write("DELETE", "items", {"id": item}),
        lambda item: write("POST", "events", {"user": person, "item": item, "type": "dismiss"}),
        lambda item: write("POST", "ratings", {"user": person, "item": item, "rating": 5}),
    ]:
        change(item := ids("items")[0])
        assert item not in ids("items")

    before = ids("matches")
    update_params(town, "matches", criteria=[{"column": "city", "test": "same", "hard": True}])
    assert ids("matches") != before

    Token.objects.all().delete()
    assert read(person, "items") == 401


def test_a_memo_lasts_while_its_tables_do_and_never_in_a_transaction(transactional_db, make_dataset, add_rows):
    club, other = (make_dataset(name, users={"id": ["ann"]}) for name in ("club", "other"))
    memo(club, "users")["known"] = True
    add_rows(club, items={"id": ["tea"]})
    assert (memo(club, "users"), memo(club, "items"), memo(other, "users")) == ({"known": True}, {}, {})
    with transaction.atomic():
        assert memo(club, "users") == {}
    for change in (lambda: add_rows(club, users={"id": ["ann"], "name": "Ann"}), lambda: hide_rows(club)):
        memo(club, "users")["known"] = True
        change()
        assert memo(club, "users") == {}


def test_a_long_profile_is_read_but_not_remembered(transactional_db, make_dataset):
    club = make_dataset(users={"id": ["ann", "bo"], "about": ["Tea", "Tea " * 500]})
    people, read = find_people(club, ["ann", "bo"]).values(), Records("users", club)
    read.load(person.pk for person in people)
    assert set(read.values()) == set(people)
    assert [person.id for person in memo(club, "users").values()] == ["ann"]

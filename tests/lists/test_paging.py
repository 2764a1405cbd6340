"""A page goes on after the last row shown, whatever has happened to the rows before it."""

import re
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommendations.cursors import Cursor
from scoring.runs.packing import Entry

BASE = "/api/v1/datasets/town"
ITEMS = [f"i{number:02}" for number in range(70)]
FRIENDS = [f"f{number:02}" for number in range(30)]


def ids(answer):
    return [row["id"] for row in answer["results"]]


@pytest.fixture
def shop(make_dataset, score):
    """The earlier an item, the more people have it. There are more items than a run stores for one person."""
    rows = [(f"u{buyer}", item) for place, item in enumerate(ITEMS) for buyer in range(len(ITEMS) - place)]
    dataset = make_dataset(ratings=[{"user": user, "item": item} for user, item in rows], users={"id": ["me"]})
    score(dataset, "items", "popularity")
    return dataset


def test_rating_items_on_each_page_skips_and_repeats_nothing(shop, api, reader, add_rows):
    client, served, ranks = api(reader, shop), [], []
    address = f"{BASE}/users/me/items/?limit=10"
    while address:
        page = client.get(address).json()
        served += ids(page)
        ranks += [row["rank"] for row in page["results"]]
        add_rows(shop, ratings={"user": "me", "item": [served[-1], *ids(page)[:2]]})
        address = page["next"]
    assert served == ITEMS
    assert ranks == list(range(1, len(ITEMS) + 1))


def test_the_next_link_of_a_page_skips_nothing(shop, signed_in, reader, add_rows):
    client = signed_in(reader)
    first = client.get("/datasets/town/people/me/items/")
    add_rows(shop, ratings={"user": "me", "item": ITEMS[:3]})
    link = unescape(re.search(r'rel="next" href="([^"]+)"', first.text)[1])
    shown = [row["id"] for answer in (first, client.get(first.request["PATH_INFO"] + link)) for row in rows_of(answer)]
    assert shown == ITEMS[: len(shown)]


def rows_of(answer):
    return answer.context["panel"].page.rows


def test_friends_who_leave_the_first_page_move_nobody_off_the_second(make_dataset, score, api, manager):
    dataset = make_dataset(
        friendships={"user": "me", "friend": FRIENDS},
        interactions={"user": "me", "to_user": FRIENDS, "type": "chat", "count": range(30, 0, -1)},
    )
    score(dataset, "ties", "count")
    client = api(manager, dataset)
    first = client.get(f"{BASE}/users/me/friends/?limit=5").json()
    client.delete(f"{BASE}/friendships/", [{"user": "me", "friend": friend} for friend in FRIENDS[2:5]])
    assert ids(client.get(first["next"]).json()) == FRIENDS[5:10]


@pytest.mark.parametrize("cursor", ["x", "é", "A" * 500, Cursor(1, 10**6, 1, 1, 0).encode()])
def test_a_made_up_cursor_is_refused(shop, api, reader, cursor):
    answer = api(reader, shop).get(f"{BASE}/users/me/items/", {"cursor": cursor})
    assert (answer.status_code, answer.json()["errors"][0]["attr"]) == (400, "cursor")


@given(st.lists(st.booleans(), min_size=1, max_size=30), st.data())
def test_a_cursor_resumes_after_its_row_whichever_rows_have_gone(stays, data):
    entries = [Entry(place + 1, -place, {}) for place in range(len(stays))]
    last = data.draw(st.sampled_from(entries))
    cursor = Cursor.decode(Cursor(1, last.candidate, last.candidate, last.candidate, last.score).encode())
    left = [entry for entry, stay in zip(entries, stays, strict=True) if stay]
    assert list(cursor.resume(iter(left))) == [entry for entry in left if entry.candidate > last.candidate]

from itertools import combinations

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser import NARROW, assert_accessible
from tests.ties.examples import interactions, links

FRIENDS = [f"f{number:03}" for number in range(500)]


@pytest.fixture
def page(open_page, make_dataset, score, reader):
    """Signed in to a dataset in which `me` has 500 friends, the first the closest."""
    dataset = make_dataset(
        users=pd.DataFrame({"id": FRIENDS, "name": [f"Friend {key}" for key in FRIENDS]}),
        friendships=links(*(("me", key) for key in FRIENDS), *combinations(FRIENDS[:5], 2), ("f000", "new")),
        interactions=interactions(*(("me", key, "like", 500 // (rank + 1)) for rank, key in enumerate(FRIENDS))),
        posts=[{"id": "p", "user": "f001", "text": "Noodles tonight"}],
    )
    score(dataset, "ties", "auto")
    return open_page(reader)


def test_a_row_opens_to_show_why_and_the_uses_are_a_tab_away(page):
    page.goto("/datasets/town/people/me/friends/")
    page.get_by_text("Why Friend f000").click()
    expect(page.locator(".why")).to_contain_text("Friend f000 to me")
    expect(page.locator(".why")).to_contain_text("4 common friends")
    assert_accessible(page)

    page.get_by_role("link", name="May know").click()
    expect(page.get_by_text("Known through Friend f000.")).to_be_visible()
    page.get_by_role("link", name="Search", exact=True).click()
    page.get_by_label("Search by name or id").fill("f49")
    expect(page.locator(".row-title")).to_have_count(10)
    page.set_viewport_size(NARROW)
    page.get_by_role("link", name="Feed").click()
    expect(page.get_by_text("Noodles tonight")).to_be_visible()
    assert_accessible(page)


def test_a_network_of_500_friends_is_readable_and_works_by_keyboard(page):
    page.goto("/datasets/town/people/me/network/?limit=500")
    friends, names = page.locator("#network a"), page.locator("#network text.shown")
    expect(friends).to_have_count(500)
    expect(names.first).to_have_text("Friend f000")
    boxes = names.evaluate_all("names => names.map(name => name.getBoundingClientRect().toJSON())")
    for a, b in combinations(boxes, 2):
        assert a["right"] < b["left"] or b["right"] < a["left"] or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]

    page.get_by_label("Find a friend").fill("f333")
    expect(names).to_have_text(["Friend f333"])
    page.get_by_label("Find a friend").fill("")
    friends.first.focus()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#network a.lit")).to_have_count(5)
    page.keyboard.press("Enter")
    expect(page.locator("#network-tie")).to_contain_text("me to Friend f001")
    assert_accessible(page)

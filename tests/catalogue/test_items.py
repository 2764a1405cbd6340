import re

import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st
from pytest_django.asserts import assertContains, assertNotContains

from recommendations.catalogue import summary
from socialrec.datasets.models import Dataset
from tests.browser import assert_accessible

PAGE, API = reverse("item", args=["town", "a/b"]), "/api/v1/datasets/town/items/a%2Fb/summary/"


@pytest.fixture
def shop(make_dataset):
    """Ann and Bo like tea and cups, and Bo likes pots too. Cy, who has no fans, dislikes tea."""
    return make_dataset(
        users={"id": ["ann", "bo", "cy"], "name": ["Ann", "Bo", "Cy"], "fans": [9, 9, 0]},
        items={"id": ["a/b", "cup", "pot"], "name": ["Tea", "Cup", "Pot"], "category": ["Food|Drink", "Home", "Home"]},
        ratings={
            "user": ["ann", "ann", "bo", "bo", "bo", "cy"],
            "item": ["a/b", "cup", "a/b", "cup", "pot", "a/b"],
            "rating": [5, 5, 5, 5, 5, 2],
        },
    )


def test_an_item_shows_its_ratings_before_any_run(shop, api, signed_in, reader):
    found = api(reader, shop).get(API).json()
    assert found["histogram"] == [{"rating": 2, "count": 1}, {"rating": 5, "count": 2}]
    assert (found["people"], found["mean_rating"], found["weighted_rating"], found["similar"]) == (3, 4, None, [])
    assertContains(signed_in(reader).get(PAGE), "Not scored yet")


def test_runs_add_the_weighted_rating_and_similar_items(shop, score, add_rows, api, reader):
    score(shop, "influence", "influence")
    score(shop, "items", "popularity")
    found = api(reader, shop).get(API).json()
    assert found["mean_rating"] < found["weighted_rating"] < 5
    assert [other["id"] for other in found["similar"]] == ["cup", "pot"]
    add_rows(shop, items={"id": ["cup"], "hidden": [True]}, ratings=[{"user": "cy", "item": "new", "rating": 3}])
    assert [other["id"] for other in api(reader, shop).get(API).json()["similar"]] == ["pot"]
    new = api(reader, shop).get(API.replace("a%2Fb", "new")).json()
    assert (new["mean_rating"], new["weighted_rating"], new["similar"]) == (3, None, [])


def test_a_popular_item_says_that_not_all_its_rows_were_read(shop, signed_in, reader, monkeypatch):
    monkeypatch.setattr(summary, "MOST_ROWS", 2)
    assertContains(signed_in(reader).get(PAGE), "The mean and the chart cover the last 2.")


def test_where_reasons_name_nobody_only_managers_see_who_rated(shop, signed_in, manager, reader):
    Dataset.objects.update(reasons_name_people=False)
    assertNotContains(signed_in(reader).get(PAGE), ">Ann<")
    assertContains(signed_in(manager).get(PAGE), ">Ann<")


def test_someone_inactive_is_counted_but_not_named(shop, add_rows, signed_in, reader):
    add_rows(shop, users={"id": ["ann"], "active": [False]})
    page = signed_in(reader).get(PAGE)
    assert {rating.user.key for rating in page.context["page"].rows} == {"bo", "cy"}
    assert page.context["summary"].people == 3


@given(st.lists(st.floats(-1e6, 1e6, width=32), max_size=60))
def test_a_histogram_counts_every_rating_in_few_bars(ratings):
    bars = summary.histogram(ratings)
    assert sum(bar["count"] for bar in bars) == len(ratings)
    assert len(bars) <= summary.MOST_BARS


def test_an_item_is_found_by_its_category_in_the_browser(open_page, shop, reader):
    page = open_page(reader)
    page.goto("/datasets/town/items/")
    page.get_by_role("searchbox").fill("drink")
    page.get_by_role("link", name="Cup").wait_for(state="detached")
    page.get_by_role("link", name="Tea").click()
    page.locator(".chart .bars").wait_for()
    assert_accessible(page)


def test_a_category_chip_lists_that_category_and_no_other(shop, add_rows, signed_in, reader):
    items = {"id": ["mat", "guide", "jug"], "name": ["Mat", "Drink guide", "Jug"]}
    add_rows(shop, items=items | {"category": ["Drinkware", "Books", "Home; Drink"]})
    client = signed_in(reader)
    (address,) = re.findall(r'href="([^"]+)">Drink</a>', client.get(PAGE).text)
    assert [item.key for item in client.get(address).context["page"].rows] == ["a/b", "jug"]


@pytest.mark.parametrize(("values", "named"), [([5, 5, None], {"ann", "bo"}), ([1, 1, 3], set())])
def test_a_reader_sees_who_rated_an_item_but_not_who_bought_it(make_dataset, signed_in, reader, values, named):
    make_dataset(ratings={"user": ["ann", "bo", "cy"], "item": "a/b", "rating": values})
    assert {rating.user.key for rating in signed_in(reader).get(PAGE).context["page"].rows} == named


def test_a_manager_states_the_scale_on_its_page(shop, signed_in, api, manager):
    client, address = signed_in(manager), "/datasets/town/settings/scale/"
    assertContains(client.get(address), "on a scale from 2 to 5")
    assertContains(client.post(address, {"lowest_rating": 1}), "Give both the lowest and the highest rating")
    answer = client.post(address, {"lowest_rating": 1, "highest_rating": 10, "no_rating": 2}, follow=True)
    assertContains(answer, "on a scale from 1 to 10")
    assert api(manager, shop).get(API).json()["mean_rating"] == 5


def test_a_later_rating_counts_although_the_run_saw_none_so_low(shop, score, add_rows, api, reader):
    score(shop, "items", "popularity")
    add_rows(shop, ratings={"user": ["di", "ed"], "item": "a/b", "rating": [1, 55]})
    assert api(reader, shop).get(API).json()["mean_rating"] == 13 / 4

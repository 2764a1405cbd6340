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

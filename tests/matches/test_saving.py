"""Saving the match settings: from an older page, after the data has changed, and with a wish the wrong way round."""

import pytest
from playwright.sync_api import expect

from scoring.task_settings import params_of, update_params
from tests.browser import assert_accessible
from tests.matches.worlds import AGES, SEEKS, mentoring, people

API, PAGE = "/api/v1/datasets/town/matches/settings/", "/datasets/town/matches/settings/"


@pytest.fixture
def club(make_dataset):
    users = people(
        ann={"gender": "f", "seeks": "any", "age": "30", "ages": "25-35", "city": "York", "pet": "cat"},
        bo={"gender": "m", "seeks": "f", "age": "33", "ages": "30+", "city": "Hull", "pet": "dog"},
    )
    return make_dataset(users=users)


def save(page):
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Eligibility applies at once")).to_be_visible()


@pytest.mark.django_db(transaction=True)
def test_an_older_tab_saves_only_what_was_changed_on_it(club, manager, open_page):
    update_params(club, "matches", differ=["pet"], wishes=[SEEKS], pairs=[{"wants": "pet", "offers": "pet"}])
    page = open_page(manager)
    page.goto(PAGE)
    update_params(club, "matches", agree=["city"], attributes={"city": False}, wishes=[SEEKS, AGES], pairs=[], spread=1)
    page.get_by_label("Condition on pet").select_option("")
    page.get_by_label("age", exact=True).uncheck()
    page.get_by_label("What one person wants").last.select_option("city")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Choose both columns")).to_be_visible()
    page.get_by_label("What the other offers").last.select_option("city")
    save(page)
    saved = params_of(club, "matches")
    assert (saved["agree"], saved["differ"], saved["spread"]) == (["city"], [], 1)
    assert saved["attributes"] == {"city": False, "age": False}
    assert [wish["column"] for wish in saved["wishes"]] == ["seeks", "ages"]
    assert saved["pairs"] == [{"wants": "city", "offers": "city"}]


def test_a_patch_keeps_the_attributes_that_it_leaves_out(club, manager, api):
    client = api(manager, club)
    client.patch(API, {"attributes": {"city": False, "pet": False}})
    answer = client.patch(API, {"attributes": {"age": False, "pet": None}})
    assert answer.json()["attributes"] == {"city": False, "age": False}


def test_settings_that_were_read_before_another_change_are_not_written_back(club, manager, api):
    client = api(manager, club)
    older = client.get(API).json()
    newer = client.patch(API, {"agree": ["city"]}).json()
    assert client.patch(API, older | {"spread": 1}).status_code == 409
    assert client.patch(API, newer | {"spread": 1}).json()["agree"] == ["city"]


def test_dropping_a_wish_leaves_its_column_private(club, manager, api):
    client = api(manager, club)
    client.patch(API, {"wishes": [AGES]})
    assert not {row["name"]: row["used"] for row in client.patch(API, {"wishes": []}).json()["available"]}["ages"]


@pytest.mark.django_db(transaction=True)
def test_the_settings_can_be_saved_after_an_unticked_attribute_has_left_the_data(club, manager, open_page, api):
    update_params(club, "matches", attributes={"gone": False})
    page = open_page(manager)
    page.goto(PAGE)
    page.get_by_label("Condition on city").select_option("agree")
    save(page)
    assert api(manager, club).patch(API, {"attributes": {"gone": False}}).json()["agree"] == ["city"]


def test_a_range_the_wrong_way_round_is_refused(club, manager, api):
    answer = api(manager, club).patch(API, {"wishes": [AGES | {"attribute": "ages", "column": "age"}]})
    assert (answer.status_code, params_of(club, "matches")) == (400, {})
    assert "wrong way round" in answer.text


@pytest.mark.django_db(transaction=True)
def test_a_wish_that_seems_the_wrong_way_round_is_pointed_out(club, manager, api, open_page):
    client = api(manager, club)
    assert client.patch(API, {"wishes": [SEEKS, AGES]}).json()["warnings"] == []
    (warning,) = client.patch(API, {"wishes": [{"attribute": "seeks", "column": "gender"}]}).json()["warnings"]
    page = open_page(manager)
    page.goto(PAGE)
    expect(page.get_by_role("alert")).to_contain_text(warning)
    assert_accessible(page)


def test_the_page_lists_only_the_splits_that_are_in_force(make_dataset, score, manager, signed_in):
    dataset = make_dataset(**mentoring())
    score(dataset, "matches", "acceptance")
    update_params(dataset, "matches", attributes={"role": False})
    assert "is kept from" in signed_in(manager).get(PAGE).text
    update_params(dataset, "matches", respect_splits=False)
    assert "is kept from" not in signed_in(manager).get(PAGE).text

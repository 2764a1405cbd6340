"""An in-page request that fails says why, and no choice is left over another's results."""

import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from playwright.sync_api import expect

from scoring.methods.registry import TASKS
from scoring.runs.current import start_scoring
from socialrec.accounts.access import Role, grant
from socialrec.datasets.locks import DatasetBusy
from tests.browser import assert_accessible

ANN = "/datasets/town/people/ann/"
TIES = TASKS["ties"].methods


@pytest.fixture(autouse=True)
def failures_are_logged(console_errors):
    yield
    # htmx.ajax() rejects its promise with no reason.
    of_requests = ("htmx:", "Failed to load", "Response Status", "undefined")
    console_errors[:] = [error for error in console_errors if not error.startswith(of_requests)]


@pytest.fixture
def scored(make_dataset, score):
    dataset = make_dataset(
        interactions={"user": ["ann", "ann", "bo"], "to_user": ["bo", "cy", "di"], "type": "message"},
        items={"id": ["x", "y", "z"], "category": ["Books", "Books", "Films"]},
        ratings={"user": ["ann", "bo", "bo", "bo"], "item": ["x", "x", "y", "z"], "rating": [5, 5, 5, 5]},
    )
    for task, method in [("ties", "count"), ("items", "popularity")]:
        score(dataset, task, method)
    return dataset


@pytest.fixture
def page(open_page, manager):
    return open_page(manager)


def says(page, words):
    expect(page.get_by_role("alert").filter(has_text=words)).to_be_visible()


def test_the_method_switch_names_each_cause_and_goes_back(page, scored, manager, monkeypatch):
    page.goto(f"{ANN}friends/")
    switch = page.get_by_label("Method for friends")

    def fails_with(words):
        switch.select_option("afp-ih-2")
        says(page, words)
        expect(switch).to_have_value("count")

    def break_with(error):
        def fail(*arguments):
            raise error

        monkeypatch.setattr("recommendations.pages.people.panel", fail)

    page.context.set_offline(True)
    fails_with("Check your connection")
    assert_accessible(page)
    page.context.set_offline(False)
    break_with(RuntimeError)
    fails_with("went wrong on the server")
    break_with(DatasetBusy("An import is writing."))
    fails_with("An import is writing.")
    monkeypatch.undo()
    grant(manager, scored, Role.LABELER)
    fails_with("You are a labeler")
    scored.memberships.filter(account=manager).delete()
    fails_with("no longer shared with you")

    grant(manager, scored, Role.MANAGER)
    switch.select_option("afp-ih-2")
    expect(page.get_by_role("button", name="Score now")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)

    page.context.clear_cookies()
    switch.select_option("count")
    expect(page.get_by_text("You were signed out")).to_be_visible()
    expect(page).to_have_url(re.compile("sign-in.*afp-ih-2"))


def test_the_latest_choice_overtakes_a_slow_one_and_survives_tabs_and_search(page, scored, score):
    score(scored, "ties", "auto")
    page.goto(f"{ANN}friends/")
    page.route("**/*afp-ih-2*", lambda route: None)
    with page.expect_request("**/*afp-ih-2*"):
        page.get_by_label("Method for friends").select_option("afp-ih-2")
    page.get_by_label("Method for friends").select_option("count")
    named = page.get_by_text(f"by {TIES['count'].title}")
    expect(named).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)

    page.get_by_role("link", name="Search", exact=True).click()
    page.wait_for_load_state()
    page.get_by_role("searchbox").fill("bo")
    expect(page.get_by_role("heading", name="People found")).to_be_visible()
    expect(named).to_be_visible()


def test_a_category_goes_back_to_the_last_that_loaded(page, scored):
    page.goto(f"{ANN}items/")
    category, rows = page.get_by_label("Category"), page.locator("#items .row-title")
    category.select_option("Films")
    expect(rows).to_have_text(["z"])
    page.route("**/*Books*", lambda route: route.fulfill(status=502))
    category.select_option("Books")
    says(page, "busy")
    expect(category).to_have_value("Films")

    # The method switch overtakes a category on its way, and takes it along when it fails.
    page.route("**/*Books*", lambda route: route.abort() if "srui" in route.request.url else None)
    with page.expect_request("**/*Books*"):
        category.select_option("Books")
    page.get_by_label("Method for items").select_option("srui")
    says(page, "Check your connection")
    expect(category).to_have_value("Films")
    expect(rows).to_have_text(["z"])


def test_a_failed_search_keeps_its_words_and_hides_the_old_results(page, scored):
    page.goto("/datasets/town/people/")
    page.context.set_offline(True)
    page.get_by_role("searchbox").fill("bo")
    says(page, "Not loaded")
    expect(page.locator("#found")).to_be_hidden()
    page.context.set_offline(False)
    page.get_by_role("searchbox").press("Enter")
    expect(page.locator("#found").get_by_role("link")).to_have_text(["bo"])


def test_the_network_does_not_show_one_friends_tie_for_another(page, scored):
    page.goto(f"{ANN}network/")
    friends, tie = page.locator("#network a"), page.locator("#network-tie .tie")
    friends.first.press("Enter")
    expect(tie).to_be_visible()
    page.context.set_offline(True)
    friends.last.press("Enter")
    says(page, "Check your connection")
    expect(tie).to_be_hidden()
    page.context.set_offline(False)
    friends.first.press("Enter")
    expect(tie).to_be_visible()


def test_import_columns_go_back_when_a_change_fails_and_keep_two_quick_ones(page, signed_in, make_dataset, manager):
    make_dataset()
    upload = {"files": SimpleUploadedFile("ratings.csv", b"user,item,rating,time\na,x,4,2024-01-13\n")}
    page.goto(signed_in(manager).post(reverse("import", args=["town"]), upload).url)
    rating, time = page.get_by_label("rating", exact=True), page.get_by_label("time", exact=True)
    page.route(page.url, lambda route: route.fulfill(status=500), times=1)
    time.select_option("")
    says(page, "went wrong on the server")
    expect(time).to_have_value("time")

    page.route(page.url, lambda route: None, times=1)
    with page.expect_request(page.url):
        time.select_option("")
    rating.select_option("")
    expect(page.locator("select.is-used")).to_have_count(2)


def test_a_poll_says_that_it_fails_until_it_recovers(page, make_dataset, manager):
    start_scoring(make_dataset(friendships={"user": ["a"], "friend": ["b"]}), manager)
    page.goto("/datasets/town/")
    page.context.set_offline(True)
    says(page, "Check your connection")
    page.context.set_offline(False)
    expect(page.locator("#failure")).to_be_hidden()


@pytest.mark.parametrize("locale", ["en", "zh-CN"])
def test_a_vote_tells_its_causes_apart_in_the_voters_language(open_page, make_campaign, join, locale):
    campaign = make_campaign()
    [kim] = join(campaign, "kim")
    page = open_page(kim.account, locale=locale)
    page.goto(reverse("vote", args=["town", campaign.pk]))
    notice, said = page.locator("#failure"), set()

    def fails():
        page.locator("#cast").click()
        expect(notice).to_be_visible()
        said.add(notice.inner_text())
        notice.get_by_role("button").click()

    page.context.set_offline(True)
    fails()
    page.context.set_offline(False)
    grant(kim.account, campaign.dataset, Role.READER)
    fails()
    campaign.dataset.memberships.filter(account=kim.account).delete()
    fails()
    assert len(said) == 3
    assert all(bool(re.search("[a-z]", words)) == (locale == "en") for words in said)

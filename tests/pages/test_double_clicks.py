"""A double click in a real browser is one action."""

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from playwright.sync_api import expect

from labeling.consensus import label_frame
from labeling.models import Campaign
from socialrec.accounts.models import Token
from socialrec.datasets.imports import import_jobs
from socialrec.submissions.models import Submission
from tests.browser import assert_accessible

POSTS = [{"id": "p", "user": "ann", "text": "Noodles"}]
STOP_TIME = "() => { performance.now = () => 1000 }"  # however slow the machine, a press is never late


@pytest.fixture
def dataset(make_dataset):
    return make_dataset(posts=POSTS)


def click_and_post_twice(page, button):
    """As when a browser drops the answer to the first click. The page sees only the second."""

    def twice(route):
        if route.request.method != "POST":
            return route.fallback()
        route.fetch(max_redirects=0)
        return route.fulfill(response=route.fetch(max_redirects=0))

    page.route("**/*", twice)
    with page.expect_navigation():
        page.get_by_role("button", name=button, exact=True).click()
    page.unroute("**/*")


def test_one_campaign_starts_and_its_new_voter_gets_in(open_page, dataset, manager):
    managing = open_page(manager)
    managing.goto(reverse("campaign-new", args=["town"]))
    managing.get_by_label("Name").fill("Topics")
    click_and_post_twice(managing, "Start the campaign")
    assert Campaign.objects.count() == 1

    page = open_page()
    page.goto(managing.get_by_role("textbox", name="Invite link").input_value())
    page.get_by_label("Choose a name").fill("kim")
    page.get_by_label("Choose a password").fill("plum-blossom-7")
    click_and_post_twice(page, "Start voting")
    expect(page.locator("#document")).to_contain_text("Noodles")


def test_one_import_starts(open_page, signed_in, dataset, manager):
    upload = {"files": SimpleUploadedFile("friendships.csv", b"user,friend\na,b\n")}
    page = open_page(manager)
    page.goto(signed_in(manager).post(reverse("import", args=["town"]), upload).url)
    click_and_post_twice(page, "Import now")
    assert page.url.endswith(reverse("import-result", args=["town", import_jobs(dataset).get().pk]))


def test_a_new_members_password_is_shown(open_page, dataset, manager):
    page = open_page(manager)
    page.goto(reverse("members", args=["town"]))
    page.get_by_label("Username").fill("zoe")
    page.get_by_label("Create this account").check()
    click_and_post_twice(page, "Add")
    assert any(map(User.objects.get(username="zoe").check_password, page.locator("main").inner_text().split()))


def test_a_form_that_is_on_its_way_is_not_sent_again(open_page, dataset, manager):
    page = open_page(manager)
    page.goto("/account/tokens/")
    page.get_by_label("Name").fill("shop")
    page.evaluate(STOP_TIME)
    were_stopped = page.get_by_role("button", name="Make the token").evaluate("""button => {
        const stopped = [];
        addEventListener("submit", (event) => stopped.push(event.defaultPrevented));
        button.click();
        button.click();
        return stopped;
    }""")
    assert were_stopped == [False, True]


def test_reloading_makes_no_token_and_going_back_to_the_form_does(open_page, dataset, manager):
    page = open_page(manager)
    page.goto("/account/tokens/")

    def make_token():
        page.get_by_label("Name").fill("shop")
        with page.expect_navigation():
            page.get_by_role("button", name="Make the token").click()

    make_token()
    shown = page.locator("main").inner_text()
    page.reload()
    assert (Token.objects.count(), page.locator("main").inner_text()) == (1, shown)
    page.go_back()
    make_token()
    assert Token.objects.count() == 2


def test_the_browser_waits_for_a_form_that_is_still_being_handled(open_page, dataset, manager):
    page = open_page(manager)
    page.goto("/account/tokens/")
    page.get_by_label("Name").fill("shop")
    with page.expect_navigation():
        page.get_by_role("button", name="Make the token").click()
    answer = Submission.objects.get().answer
    Submission.objects.update(answer=None)
    assert page.reload().status == 202
    Submission.objects.update(answer=answer)
    expect(page.get_by_role("button", name="Make the token")).to_be_visible()
    assert Token.objects.count() == 1
    assert_accessible(page)


@pytest.mark.parametrize("second_press", ["click", "Enter"])
def test_a_decision_is_not_withdrawn(open_page, make_campaign, join, vote, manager, second_press):
    campaign = make_campaign(documents=1, votes_per_document=2)
    for voter, region in zip(join(campaign, "kim", "lee"), ["positive", "negative"], strict=True):
        vote(voter, diet=region)
    page = open_page(manager)
    page.goto(reverse("review", args=["town"]))
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request))
    page.evaluate(STOP_TIME)
    page.get_by_role("button", name="Boundary").click()
    pressed = page.get_by_role("button", name="Boundary", pressed=True)
    expect(pressed).to_be_visible()
    expect(page.locator(".htmx-settling, .htmx-added")).to_have_count(0)
    if second_press == "click":
        pressed.click()
    else:
        pressed.press("Enter")
    expect(page.locator(".htmx-request")).to_have_count(0)
    assert len(posts) == 1
    assert "boundary" in set(label_frame(campaign.dataset)["region"])

    page.get_by_role("button", name="Withdraw").click()
    expect(pressed).to_have_count(0)

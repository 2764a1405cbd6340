import pytest
from django.urls import reverse
from playwright.sync_api import expect

from labeling.consensus import label_frame
from labeling.links import issue_links
from labeling.models import FieldVote, ScoreLink, TieScore
from socialrec.datasets.models import Person
from tests.browser import NARROW, assert_accessible

PHONE = {"viewport": NARROW, "has_touch": True, "is_mobile": True, "locale": "zh-CN"}
POST = {"id": "p", "user": "ann", "text": "Noodles <b>after</b> the match"}
COMMENT = {"id": "c", "user": "bo", "to_user": "ann", "type": "comment", "text": "看饿了", "post": "p"}


def press(page, keys, then_voted):
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("#voted")).to_have_text(f"Your ballots: {then_voted}")
    # The count may be right before the answer has come, and a new form takes no keys until it has settled.
    expect(page.locator(".htmx-request, .htmx-swapping, .htmx-settling")).to_have_count(0)


def test_five_voters_reach_a_consensus_and_a_manager_settles_the_tie(open_page, make_dataset, manager):
    dataset = make_dataset(posts=[POST], interactions=[COMMENT])
    managing = open_page(manager)
    managing.goto(reverse("campaign-new", args=["town"]))
    managing.get_by_label("Name").fill("Topics")
    managing.get_by_label("Votes per document").fill("4")
    expect(managing.locator("#ballot-count")).to_contain_text("8 ballots")
    managing.get_by_label("Votes per document").fill("5")
    managing.get_by_role("button", name="Start the campaign").click()
    invite = managing.get_by_role("textbox", name="Invite link").input_value()

    # Everyone presses 1 for diet. On the post, sports (4) gets two positive votes, two boundary and one negative.
    for number, sports in enumerate(["4", "4", "44", "44", ""]):
        page = open_page()
        page.goto(invite)
        page.get_by_label("Choose a name").fill(f"voter{number}")
        page.get_by_label("Choose a password").fill("plum-blossom-7")
        page.keyboard.press("Enter")
        page.wait_for_url("**/vote/")
        for voted in (1, 2):
            expect(page.locator("#document")).to_contain_text(POST["text"])
            is_post = COMMENT["text"] not in page.locator("#document").inner_text()
            press(page, ["1", *(sports if is_post else ""), "Enter"], voted)
        expect(page.get_by_text("Finished")).to_be_visible()
        page.close()

    managing.get_by_role("link", name="Dashboard").click()
    expect(managing.get_by_text("10 of 10 ballots cast")).to_be_visible()
    assert_accessible(managing)
    managing.goto(reverse("review", args=["town"]))
    expect(managing.get_by_text("2 positive, 2 boundary, 1 negative")).to_be_visible()
    managing.get_by_role("button", name="Boundary").click()
    expect(managing.get_by_role("button", name="Boundary", pressed=True)).to_be_visible()
    labels = label_frame(dataset).query("region != 'negative'")
    assert labels[["document", "field", "region"]].to_numpy().tolist() == [
        ["i:c", "diet", "positive"],
        ["p", "diet", "positive"],
        ["p", "sports", "boundary"],
    ]


@pytest.fixture
def voting(open_page, make_campaign, join):
    def open_screen(dataset=None, **options):
        [kim] = join(make_campaign(dataset=dataset, guidelines="Recipes count as diet."), "kim")
        page = open_page(kim.account, **options)
        page.goto(reverse("vote", args=["town", kim.campaign_id]))
        return page

    return open_screen


def test_skip_undo_and_history(voting):
    page = voting()
    first = page.locator("#document").inner_text()
    page.keyboard.press("s")
    expect(page.locator("#document")).not_to_have_text(first)
    press(page, "", then_voted=0)
    press(page, ["2", "2", "Enter"], then_voted=1)
    press(page, "u", then_voted=0)
    expect(page.get_by_role("radiogroup", name="Entertainment").get_by_label("Boundary")).to_be_checked()
    assert not FieldVote.objects.exists()
    page.get_by_role("link", name="My history").click()
    page.get_by_role("link", name="Change").click()
    page.wait_for_load_state()
    expect(page.locator("#document")).to_have_text(first)
    press(page, ["6", "Enter"], then_voted=1)
    assert FieldVote.objects.get(region="positive").field == "work"


def test_the_page_stays_until_the_vote_is_stored(voting, console_errors):
    page = voting()
    page.context.set_offline(True)
    press(page, ["1", "Enter"], then_voted=0)
    expect(page.get_by_text("Not saved")).to_be_visible()
    assert any("ERR_INTERNET_DISCONNECTED" in error for error in console_errors)
    page.context.set_offline(False)
    press(page, ["Enter"], then_voted=1)
    expect(page.get_by_text("Not saved")).to_be_hidden()
    assert FieldVote.objects.get(region="positive").field == "diet"
    console_errors.clear()


def test_a_vote_that_hangs_can_be_sent_again(voting, console_errors):
    page = voting()
    assert page.evaluate("htmx.config.timeout") > 0
    page.evaluate("htmx.config.timeout = 50")
    page.route("**/vote/", lambda route: None, times=1)
    press(page, ["1", "Enter"], then_voted=0)
    expect(page.get_by_text("Not saved")).to_be_visible()
    page.evaluate("htmx.config.timeout = 0")
    press(page, ["Enter"], then_voted=1)
    console_errors.clear()


def test_a_double_press_does_not_vote_on_the_next_document(voting):
    page = voting()
    page.evaluate("() => { performance.now = () => 1000 }")  # however slow the machine, no time passes
    press(page, ["Enter"], then_voted=1)
    page.keyboard.press("Enter")
    press(page, ["1", "Enter"], then_voted=2)
    assert (FieldVote.objects.count(), FieldVote.objects.filter(region="positive").count()) == (12, 1)


def test_long_texts_hide_neither_the_reply_nor_the_field_just_changed(voting, make_dataset):
    long_post, long_reply = POST | {"text": "A line\n" * 80}, COMMENT | {"text": "A reply\n" * 80}
    page = voting(dataset=make_dataset(posts=[long_post], interactions=[long_reply]), viewport=NARROW)
    if not page.get_by_text("In reply to").count():
        press(page, ["1", "Enter"], then_voted=1)
    expect(page.get_by_text("A reply")).to_be_in_viewport()
    assert_accessible(page)
    page.keyboard.press("2")
    field, buttons = page.get_by_role("radiogroup", name="Entertainment"), page.locator(".ballot-actions")
    expect(field).to_be_in_viewport(ratio=1)
    assert field.bounding_box()["y"] + field.bounding_box()["height"] <= buttons.bounding_box()["y"]


def test_voting_on_a_phone_in_chinese(voting):
    page = voting(**PHONE)
    assert_accessible(page)
    page.get_by_role("radiogroup", name="饮食").get_by_label("属于", exact=True).tap()
    page.get_by_role("button", name="保存并继续").tap()
    expect(page.locator("#voted")).to_have_text("你已投：1")
    page.get_by_role("button", name="English").tap()
    expect(page.locator("#voted")).to_have_text("Your ballots: 1")


def test_a_person_scores_their_friends_and_resumes_on_a_phone(open_page, make_dataset, manager, console_errors):
    ids = [f"f{number:02}" for number in range(40)]
    users = {"id": ["ann", *ids], "name": ["Ann", *(f"Friend {id}" for id in ids[:-1]), "张三"]}
    make_dataset(users=users, friendships={"user": "ann", "friend": ids})
    managing = open_page(manager)
    managing.goto(reverse("score-links", args=["town"]))
    managing.get_by_role("textbox", name="People").fill("Ann")
    managing.get_by_role("button", name="Make links").click()
    link = managing.get_by_role("textbox", name="Link for Ann").input_value()

    page = open_page()
    page.goto(link)
    page.get_by_role("radio").first.focus()
    page.keyboard.type("70p")
    expect(page.locator("output", has_text="Saved")).to_have_count(3)
    page.keyboard.press("End")
    expect(page.get_by_role("radiogroup")).to_have_count(40)
    page.get_by_role("searchbox").fill("张")
    expect(page.get_by_role("radiogroup")).to_have_count(1)
    page.get_by_role("radio", name="3", exact=True).click()
    expect(page.get_by_text("Answered: 4 of 40")).to_be_visible()
    assert dict(TieScore.objects.values_list("friend__key", "score")) == {"f00": 7, "f01": 10, "f39": 3}

    phone = open_page(**PHONE)
    phone.goto(link)
    expect(phone.get_by_text("已完成：4 / 40")).to_be_visible()
    expect(phone.locator(".row-title").first).to_have_text("Friend f03")
    assert_accessible(phone)

    ScoreLink.objects.get().revoke()
    page.get_by_role("radio", name="4", exact=True).click()
    expect(page.get_by_role("heading", name="This link does not work")).to_be_visible()
    console_errors.clear()


def test_the_fields_stay_in_sight_beside_a_long_document(open_page, make_dataset, make_campaign, manager):
    campaign = make_campaign(dataset=make_dataset(posts=[{"id": "p", "user": "ann", "text": "A line\n" * 300}]))
    page = open_page(manager, viewport=NARROW)
    page.goto(f"/datasets/town/labeling/{campaign.pk}/vote/")
    expect(page.locator(".field-choice").first).to_be_in_viewport(ratio=1)
    assert_accessible(page)


@pytest.mark.parametrize("width", [1280, 1400])
def test_no_column_of_the_dashboard_is_cut_off(open_page, make_campaign, join, vote, manager, width):
    campaign = make_campaign(documents=1)
    for voter in join(campaign, "kim", "a-voter-with-a-long-name"):
        vote(voter, diet="positive" if voter.name == "kim" else "negative")
    page = open_page(manager, viewport={"width": width, "height": 900})
    page.goto(reverse("campaign", args=["town", campaign.pk]))
    hidden = page.locator(".table-responsive").evaluate_all("all => all.map(it => it.scrollWidth - it.clientWidth)")
    assert hidden == [0, 0]


def test_a_second_click_does_not_withdraw_a_decision(open_page, make_campaign, join, vote, manager):
    kim, lee = join(make_campaign(documents=1), "kim", "lee")
    vote(kim, diet="positive")
    vote(lee)
    page = open_page(manager)
    page.goto(reverse("review", args=["town"]))
    page.get_by_role("button", name="Boundary").click()
    expect(page.get_by_text("boundary by decision")).to_be_visible()
    page.wait_for_timeout(500)  # a slow second click, which no guard takes for a repeat
    with page.expect_response("**/decide/"):
        page.get_by_role("button", name="Boundary").click()
    assert FieldVote.objects.get(overrides=True).region == "boundary"
    page.get_by_role("button", name="Withdraw").dblclick()
    expect(page.get_by_text("1 negative · tied")).to_be_visible()
    assert not FieldVote.objects.filter(overrides=True).exists()


def test_a_double_press_of_undo_after_a_change_keeps_the_first_answer(voting):
    page = voting()
    press(page, ["1", "Enter"], then_voted=1)
    page.get_by_role("link", name="My history").click()
    page.get_by_role("link", name="Change").click()
    page.wait_for_load_state()
    page.evaluate("() => { performance.now = () => 1000 }")  # however slow the machine, no time passes
    press(page, ["1", "Enter"], then_voted=1)
    expect(page.locator("#changing")).to_be_hidden()
    press(page, "u", then_voted=1)
    expect(page.locator("#changing")).to_be_visible()
    press(page, "u", then_voted=1)
    assert_accessible(page)
    assert FieldVote.objects.get(field="diet").region == "positive"


@pytest.mark.parametrize(
    ("locale", "offline", "gone"), [("en", "cannot be reached", "no longer exists"), ("zh-CN", "无法连接", "已不存在")]
)
def test_a_score_that_is_not_saved_says_why(open_page, make_dataset, add_rows, console_errors, locale, offline, gone):
    dataset = make_dataset(friendships=[{"user": "ann", "friend": "bo"}])
    [link] = issue_links(dataset, [Person.objects.get(key="ann")], days=1)
    page = open_page(locale=locale)
    page.goto(reverse("score-friends", args=[link.token]))
    page.context.set_offline(True)
    page.get_by_role("radio", name="3", exact=True).click()
    expect(page.locator("#failure")).to_contain_text(offline)
    expect(page.get_by_role("radio", checked=True)).to_have_count(0)
    page.context.set_offline(False)
    page.get_by_role("radio", name="3", exact=True).click()
    expect(page.locator("#failure")).to_be_hidden()
    add_rows(dataset, blocks=[{"user": "bo", "other": "ann"}])
    page.get_by_role("radio", name="4", exact=True).click()
    expect(page.locator("#failure")).to_contain_text(gone)
    assert TieScore.objects.get().score == 3
    console_errors.clear()

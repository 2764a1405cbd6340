import re

from playwright.sync_api import expect

from scoring.methods.registry import TASKS
from tests.browser import NARROW, assert_accessible, sign_in

SCORING_MILLISECONDS = 180_000


def test_a_manager_signs_in_scores_and_reads_a_persons_three_lists(open_page, town, generated_tables, manager, worker):
    manager.set_password("a long password")
    manager.save()
    busiest = generated_tables["interactions"]["user"].mode()[0]
    name = generated_tables["users"].set_index("id")["name"][busiest]

    page = open_page()
    page.goto("/")
    assert_accessible(page)
    sign_in(page, "manager", "a long password")
    page.get_by_role("link", name="town").click()
    page.get_by_role("button", name="Score", exact=True).click()
    expect(page.get_by_role("progressbar", name="Progress")).to_be_visible()
    expect(page.get_by_text("Up to date")).to_have_count(len(TASKS), timeout=SCORING_MILLISECONDS)
    # The published methods come after the defaults, and the page is loaded again when they are done.
    expect(page.get_by_role("progressbar", name="Progress")).to_have_count(0, timeout=SCORING_MILLISECONDS)
    page.wait_for_load_state()
    assert_accessible(page)

    page.get_by_role("link", name="People", exact=True).click()
    page.get_by_role("searchbox").fill(busiest)
    expect(page.locator("#found li")).to_have_count(1)
    page.get_by_role("link", name=name).click()
    for title in ("Friends", "Items", "Matches"):
        first = page.get_by_role("region", name=title).get_by_role("listitem").first
        expect(first.locator(".row-title")).not_to_be_empty()
        expect(first.locator(".reasons")).to_have_text(re.compile(r"\w+ \w+"))
    assert_accessible(page)

    page.get_by_label("Method for items").select_option("srui")
    expect(page).to_have_url(re.compile("items=srui"))
    page.get_by_role("link", name="All items").click()
    expect(page.get_by_label("Method for items")).to_have_value("srui")
    page.set_viewport_size(NARROW)
    assert_accessible(page)


def test_the_menu_works_by_keyboard_on_a_phone(open_page, make_dataset, reader):
    make_dataset(users=[{"id": "ann"}])
    page = open_page(reader, viewport=NARROW)
    page.goto("/datasets/town/")
    page.get_by_role("button", name="Menu", exact=True).press("Enter")
    expect(page.locator("#sidebar")).to_be_focused()
    menu = page.get_by_role("navigation", name="Dataset")
    expect(menu.get_by_role("link", name="Jobs")).to_have_count(0)
    menu.get_by_role("link", name="People").press("Enter")
    expect(page.get_by_role("link", name="ann")).to_be_visible()


def test_a_search_after_the_session_ended_asks_to_sign_in(open_page, make_dataset, reader):
    make_dataset()
    page = open_page(reader)
    page.goto("/datasets/town/people/")
    page.context.clear_cookies()
    page.get_by_role("searchbox").fill("ann")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()

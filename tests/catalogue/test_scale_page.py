"""The page on which a manager states the rating scale, in a browser."""

from playwright.sync_api import expect

from tests.browser import NARROW, assert_accessible
from tests.items.tables import ratings


def test_a_stated_scale_is_corrected_saved_and_taken_back(open_page, make_dataset, manager):
    make_dataset(ratings=ratings(("a", "x", 4), ("b", "x", 5), ("c", "x", 2), ("c", "y", 4), ("b", "y", 55)))
    page, address = open_page(manager, viewport=NARROW), "/datasets/town/settings/scale/"

    def state(lowest, highest):
        page.locator("[name=lowest_rating]").fill(lowest)
        page.locator("[name=highest_rating]").fill(highest)
        page.get_by_role("button", name="Save and score").click()
        page.wait_for_load_state()

    page.goto(address)
    expect(page.get_by_text("not used as a rating: 55")).to_be_visible()
    state("100", "1")
    expect(page.locator("[name=lowest_rating]")).to_have_value("100")
    assert_accessible(page)
    for ends, scale in [(("1", "100"), "from 1 to 100"), (("", ""), "from 2 to 5")]:
        state(*ends)
        page.goto(address)
        expect(page.get_by_text(f"on a scale {scale}")).to_be_visible()

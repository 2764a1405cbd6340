"""Fixtures for tests in a real Chromium. A test fails if any of its pages logged an error."""

import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.test import Client
from playwright.sync_api import sync_playwright

WIDE = {"width": 1360, "height": 900}
NARROW = {"width": 390, "height": 844}


def launch(playwright):
    """The system's Chromium if there is one, else Playwright's own."""
    return playwright.chromium.launch(executable_path=shutil.which("chromium") or shutil.which("chromium-browser"))


@pytest.fixture(scope="module")
def chromium():
    # Playwright keeps an event loop on this thread, which Django would take for asynchronous code.
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        yield launch(playwright)


@pytest.fixture
def console_errors():
    """What the pages logged. A test that expects an error asserts on this list and then clears it."""
    errors = []
    yield errors
    assert errors == []


@pytest.fixture
def open_page(chromium, live_server, transactional_db, console_errors):
    """Opens a page with its own cookies, signed in as `account` if one is given. Addresses may be relative."""
    contexts = []

    def open_page(account=None, **options):
        context = chromium.new_context(**{"base_url": live_server.url, "viewport": WIDE, **options})
        contexts.append(context)
        if account:
            client = Client()
            client.force_login(account)
            cookies = client.cookies.values()
            context.add_cookies([{"name": c.key, "value": c.value, "url": live_server.url} for c in cookies])
        context.on("console", lambda line: line.type == "error" and console_errors.append(line.text))
        context.on("weberror", lambda failure: console_errors.append(str(failure.error)))
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()


def sign_in(page, username, password):
    """Fills in the sign-in form that the page shows."""
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()


def faults(page):
    """What axe finds wrong with the page once its charts are drawn, and whether it spills out sideways."""
    page.locator(".chart:not(:has(.main-svg))").first.wait_for(state="detached")
    found = [
        f"{violation['id']}: {node['html'][:200]}"
        for violation in Axe().run(page).response["violations"]
        for node in violation["nodes"]
    ]
    if page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth"):
        found.append("The page scrolls sideways.")
    return found


def assert_accessible(page):
    assert faults(page) == [], page.url

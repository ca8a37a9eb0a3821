"""A real local-mode server with its demo data, and Chromium at the size of a phone."""

from itertools import count

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.support import PASSWORD
from tests.local_mode import LocalMode
from tests.support import program

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "locale": "en-GB"}
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-sync",
]
# The first is Chromium without its windows and toolbars, which opens a page in a third of the time.
BROWSERS = [
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
]

expect.set_options(timeout=30_000)
addresses = (f"shopper{number}@example.com" for number in count(1))


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Shared by every browser test, so each uses its own accounts and barcodes."""
    local = LocalMode(tmp_path_factory.mktemp("browser") / "home", RATELIMIT_ENABLED="false")
    with local.running():
        yield local


@pytest.fixture(scope="package")
def launch():
    """Starts a Chromium with extra flags."""
    path = program(*BROWSERS)
    with sync_playwright() as playwright:
        yield lambda *flags: playwright.chromium.launch(executable_path=path, args=[*FLAGS, *flags])


@pytest.fixture(scope="package")
def browser(launch):
    return launch()


@pytest.fixture
def new_page(browser, server):
    """Opens a page as a new visitor. A script error or a blocked resource fails the test."""
    contexts, errors = [], []

    def note(message):
        # Chromium also logs every 4xx answer, and tests cause some on purpose.
        if message.type == "error" and "Failed to load resource" not in message.text:
            errors.append(message.text)

    def open_page(browser=browser, **options):
        contexts.append(browser.new_context(**{"base_url": server.url, **PHONE, **options}))
        page = contexts[-1].new_page()
        page.on("console", note)
        page.on("pageerror", lambda error: errors.append(str(error)))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def sign_up(server):
    """Signs a page up and follows the mailed link. Gives the address."""

    def register(page):
        email = next(addresses)
        page.goto("/register")
        page.fill("[name=email]", email)
        page.fill("[name=password]", PASSWORD)
        with page.expect_navigation():
            page.press("[name=password]", "Enter")
        page.goto(server.link_in_mail("/confirm/"))
        return email

    return register


@pytest.fixture
def subscribe():
    """Takes a signed-in page through the pretend checkout."""

    def pay(page):
        page.goto("/rewards")
        page.get_by_role("button", name="Subscribe").click()
        page.fill("[name=card]", "4242 4242 4242 4242")
        page.press("[name=card]", "Enter")
        expect(page.locator("#subscription")).to_contain_text("Your next bill")

    return pay

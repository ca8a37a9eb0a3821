import json
import re
from functools import partial

import pytest
from playwright.sync_api import expect

from tests.browser.support import PASSWORD, get_started

FIRST_VISIT_BYTES = 100_000


@pytest.mark.parametrize("script", [True, False])
def test_three_screens_lead_to_a_verdict_and_tree_nuts_bring_peanuts(new_page, script):
    page = new_page(java_script_enabled=script)
    get_started(page, "Tree nuts")
    expect(page.locator(".verdict")).to_contain_text("Avoid")
    page.goto("/account")
    assert sorted(page.locator("li.badge").all_inner_texts()) == ["Peanuts", "Tree nuts"]


def test_ticking_tree_nuts_ticks_peanuts_which_can_be_unticked(page):
    page.goto("/get-started")
    page.get_by_label("Tree nuts", exact=True).check()
    peanuts = page.get_by_label("Peanuts", exact=True)
    expect(peanuts).to_be_checked()

    peanuts.uncheck()
    page.get_by_role("button", name="Continue").click()

    expect(page.locator("[name=consent]")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("Peanuts")


def test_the_currency_and_the_slider_change_in_place(page):
    page.goto("/")
    page.evaluate("window.samePage = true")
    page.locator("#products").fill("3")
    expect(page.locator("#bill")).to_have_text("£9.40")

    for currency, bill in {"EUR": "€11.28", "USD": "US$12.22"}.items():
        page.get_by_label("Prices in").select_option(currency)
        expect(page.locator("#bill")).to_have_text(bill)

    page.locator("#products").fill("50")
    expect(page.locator("#bill")).to_have_text("Free")
    assert page.evaluate("window.samePage")


def test_the_currency_and_the_slider_work_without_a_script(new_page):
    page = new_page(java_script_enabled=False)
    page.goto("/")
    page.get_by_label("Prices in").select_option("EUR")
    page.locator("#products").press("Home")
    page.get_by_role("button", name="Show").click()
    expect(page.locator("#bill")).to_have_text("€12")


def test_the_store_buttons_say_that_there_is_no_app_and_go_nowhere(page, server):
    page.goto("/")
    for store in ("App Store", "Google Play"):
        button = page.get_by_role("button", name=store)
        note = page.locator(".store", has=button).get_by_text("not published yet")
        button.evaluate("button => button.scrollIntoView({block: 'center'})")
        for gesture in (
            button.focus,
            partial(button.hover, force=True),
            partial(button.tap, force=True),
        ):
            expect(note).to_be_hidden()
            gesture()
            expect(note).to_be_visible()
            button.blur()
            page.mouse.move(0, 0)
    assert page.url == f"{server.url}/"


@pytest.mark.parametrize("path", ["/", "/products/9529900000022"])
def test_a_first_visit_is_light(new_page, path):
    page = new_page(service_workers="block")
    page.goto(path, wait_until="networkidle")
    sizes = page.evaluate("performance.getEntries().map(entry => entry.transferSize ?? 0)")
    assert 20_000 < sum(sizes) < FIRST_VISIT_BYTES


def test_offline_shows_a_plain_page_and_no_page_with_health_data_is_kept(page):
    get_started(page, "Milk")
    page.evaluate("navigator.serviceWorker.ready")
    page.goto("/products/9529900000091")
    kept = page.evaluate("""async () => {
        const cache = await caches.open((await caches.keys()).at(0));
        return (await cache.keys()).map(request => new URL(request.url).pathname);
    }""")
    assert [path for path in kept if not path.startswith("/static/")] == ["/offline"]

    page.context.set_offline(True)
    page.reload()
    expect(page.get_by_role("heading")).to_have_text("No connection")
    expect(page.get_by_role("heading")).to_have_css("font-family", re.compile("Young Serif"))

    page.context.set_offline(False)
    page.get_by_role("link", name="Try again").click()
    expect(page.locator(".verdict")).to_contain_text("Avoid")


def test_a_proxys_error_a_refusal_or_a_lost_connection_leaves_the_form_and_says_so(new_page):
    page = new_page(service_workers="block")
    page.goto("/pricing")
    page.route("**/pricing?*", lambda route: route.fulfill(status=502, body="Bad gateway"))
    page.get_by_label("Prices in").select_option("EUR")
    expect(page.locator("#toast")).to_contain_text("briefly unavailable")

    nowhere = page.url.replace("pricing", "nowhere")
    page.route("**/pricing?*", lambda route: route.continue_(url=nowhere))
    page.get_by_label("Prices in").select_option("CAD")
    expect(page.locator("#toast")).to_contain_text("There is nothing at this address.")

    page.route("**/pricing?*", lambda route: route.abort())
    page.evaluate("console.error = console.info")  # htmx logs the failure that we cause.
    page.get_by_label("Prices in").select_option("USD")
    expect(page.locator("#toast")).to_contain_text("Check your connection")
    expect(page.locator("#bill")).to_have_text("£7")


def test_a_fragment_posted_after_the_session_ended_offers_a_reload(page):
    page.goto("/pricing")
    page.context.clear_cookies()
    page.evaluate("htmx.ajax('POST', '/account/forget', '#plans')")
    expect(page.locator("#toast")).to_contain_text("This page has expired")

    page.get_by_role("button", name="Reload").click()
    expect(page.locator("#toast")).to_be_empty()
    page.wait_for_load_state()
    page.evaluate("void htmx.ajax('POST', '/account/tokens', '#plans')")
    page.wait_for_url("**/login")


def test_a_member_exports_their_data_and_deletes_their_account(page, sign_up):
    get_started(page, "Sesame")
    email = sign_up(page)
    page.goto("/account")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()
    held = json.loads(download.value.path().read_text())
    assert held["account"]["email"] == email
    assert held["scans"]["profiles"][0]["conditions"] == ["sesame"]

    page.get_by_role("link", name="Delete account").click()
    page.get_by_label("Your password").fill(PASSWORD)
    page.get_by_label("I understand").check()
    page.get_by_role("button", name="Delete my account").click()

    expect(page.get_by_text("Your account is deleted.")).to_be_visible()
    expect(page.get_by_role("link", name="Sign in")).to_be_visible()

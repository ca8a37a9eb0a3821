"""From a first visit to the second invoice, as a person on a phone would go."""

import pytest
from playwright.sync_api import expect

from app.local import samples
from tests.browser.support import PASSWORD, jpeg
from tests.local_mode import LocalMode
from tests.support import program


@pytest.fixture
def own_server(tmp_path):
    """This walk moves the clock, which the other browser tests must not feel."""
    program("tesseract")
    with LocalMode(tmp_path / "home").running() as local:
        yield local


def look_up(page, barcode):
    page.goto("/scan")
    page.get_by_role("textbox").fill(barcode)
    page.get_by_role("textbox").press("Enter")
    page.wait_for_url(f"**/products/{barcode}*")


def skip_to(page, what):
    page.goto("/sandbox")
    page.get_by_role("button", name=f"Skip to the next {what}").click(timeout=240_000)
    expect(page.get_by_text("It is now")).to_be_visible(timeout=240_000)


def test_three_label_photos_become_60p_off_the_first_invoice(own_server, new_page, subscribe):
    page = new_page(base_url=own_server.url)
    page.goto("/get-started")
    page.get_by_text("Peanuts", exact=True).click()
    page.get_by_role("button", name="Continue").click()
    page.locator("[name=consent]").check()
    page.locator("main form button").first.click()
    page.locator("main a[href^='/register']").click()
    page.fill("[name=email]", "walker@example.com")
    page.fill("[name=password]", PASSWORD)
    with page.expect_navigation():
        page.press("[name=password]", "Enter")
    page.goto(own_server.link_in_mail("/confirm/"))

    for sample in samples.MISSING[1:]:
        look_up(page, sample.barcode)
        label = page.request.get(f"/sandbox/labels/{sample.barcode}.jpg").body()
        page.locator("input[type=file]").first.set_input_files(jpeg(label))
        expect(page.locator("main")).to_contain_text(sample.label[:10], ignore_case=True)
        page.evaluate("window.neverReloaded = true")
        page.get_by_role("button", name="Save").click()
        expect(page.locator("main")).to_contain_text("+1 towards your free month")
    expect(page.locator("main")).to_contain_text("Avoid")
    expect(page.locator("#progress")).to_contain_text("3 products · 6% · 60p off")
    assert page.evaluate("window.neverReloaded")

    next_person = new_page(base_url=own_server.url)
    look_up(next_person, samples.MISSING[-1].barcode)
    expect(next_person.locator("main")).to_contain_text("glucose syrup")

    skip_to(page, "settlement")
    page.goto("/rewards")
    expect(page.locator("#months [data-status=earned]")).to_be_visible()
    expect(page.locator("#months")).to_contain_text("3 products · 6% · 60p off")

    subscribe(page)
    skip_to(page, "renewal")
    expect(page.locator("[aria-labelledby=invoices] li a")).to_have_text(["£10", "£9.40"])

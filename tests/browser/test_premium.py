"""Premium, from the gate to each feature, on a subscription bought at the pretend checkout."""

import json

from playwright.sync_api import expect

from tests.browser.support import get_started
from tests.catalog.support import with_check_digit

BUTTERY, EGGY, PLAIN = (with_check_digit(f"95277700000{number}") for number in range(3))


def stock(server, tmp_path, *products):
    export = tmp_path / "export.jsonl"
    fields = ("code", "product_name", "ingredients_text")
    export.write_text(
        "\n".join(json.dumps(dict(zip(fields, row, strict=True))) for row in products)
    )
    server.command("import", export)


def test_a_member_shops_for_a_household(page, server, sign_up, subscribe, tmp_path):
    stock(
        server,
        tmp_path,
        (BUTTERY, "Butter macaroons", "Rice flour, butter, coconut, sugar."),
        (EGGY, "Soft macaroons", "Rice flour, egg, sugar."),
        (PLAIN, "Plain macaroons", "Rice flour, sugar."),
    )
    get_started(page, "Milk")
    sign_up(page)
    page.goto("/me/household")
    expect(page.get_by_role("link", name="See Premium")).to_be_visible()
    subscribe(page)

    page.goto("/me/household")
    page.get_by_label("Name").fill("Sam")
    page.get_by_label("Eggs").check()
    page.get_by_label("They agree").check()
    page.get_by_role("button", name="Add to household").click()
    expect(page.locator(".list")).to_contain_text("Sam")
    page.goto("/me/avoid")
    page.locator("[name=foods]").first.fill("coconut")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Remove coconut")).to_be_visible()

    page.goto(f"/products/{EGGY}")
    expect(page.locator(".verdict.avoid")).to_contain_text("For Sam: Eggs")
    page.goto(f"/products/{BUTTERY}")
    expect(page.locator("mark.avoid")).to_contain_text(["butter", "coconut"])
    page.get_by_role("link", name="Find an alternative").click()
    expect(page.locator(".list").last.get_by_role("link")).to_contain_text(["Plain macaroons"])
    page.get_by_role("link", name="Plain macaroons").click()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("button", name="Saved")).to_be_visible()

    stock(server, tmp_path, (PLAIN, "Plain macaroons", "Rice flour, sugar, whey powder."))
    page.goto("/me")
    page.get_by_role("link", name="has a new recipe").click()
    expect(page.locator(".notice.warning")).to_contain_text("Added: whey powder")
    page.get_by_role("button", name="I have seen this").click()
    expect(page.locator(".notice.warning")).to_have_count(0)
    page.goto("/me/history")
    expect(page.locator(".list .badge")).to_have_text(["Avoid"] * 3)

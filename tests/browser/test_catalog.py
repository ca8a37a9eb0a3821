from playwright.sync_api import expect

from tests.catalog.support import RICE, barcode, json_lines


def test_an_import_is_found_as_you_type_and_can_be_reported(server, new_page, tmp_path):
    export = tmp_path / "export.jsonl"
    product = {"code": barcode(700_001), "product_name": "Quillón cakes", "ingredients_text": RICE}
    export.write_text(json_lines(product))
    assert server.command("import", export)[0]["imported"] == 1

    page = new_page()
    page.goto("/search")
    page.get_by_label("Product or brand").press_sequentially("quillon ca")
    expect(page.get_by_role("link", name="Quillón cakes")).to_be_visible()
    expect(page.get_by_label("Product or brand")).to_be_focused()

    page = new_page(java_script_enabled=False)
    page.goto("/search")
    page.get_by_label("Product or brand").fill("quill")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Quillón cakes").click()
    page.get_by_role("link", name="Report a problem").click()
    page.get_by_label("What is wrong with it?").fill("The pack lists milk")
    page.get_by_role("button", name="Send the report").click()
    page.get_by_role("link", name="Every version of this list").click()
    expect(page.get_by_text("Reported", exact=True)).to_be_visible()

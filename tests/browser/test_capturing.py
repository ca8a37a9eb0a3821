import io

import numpy as np
from PIL import ExifTags, Image
from playwright.sync_api import expect

from app.labels.render import render_label
from tests.browser.support import jpeg
from tests.contributions.support import barcode_number

TEXT = "Rice flour, sugar, sunflower oil, salt.\nMay contain milk."
LABEL = render_label(TEXT)

# Playwright cannot show a request's file, so the page notes the size of each as it goes out.
NOTE_UPLOADS = """() => document.addEventListener("htmx:before:request", ({detail}) => {
    window.uploaded = detail.ctx.request.body.get("photo")?.size;
})"""
EXPECT_A_FAILED_FETCH = """() => {
    const log = console.error;
    console.error = (...parts) => String(parts[0]).includes("Failed to fetch") || log(...parts);
}"""


def phone_photo():
    """Twelve grainy megapixels, stored on their side as a phone stores them."""
    frame = Image.new("RGB", (4000, 3000), (250, 246, 236))
    frame.paste(Image.open(io.BytesIO(render_label(TEXT, width=2700, size=90))), (600, 1200))
    grain = np.random.default_rng(1).integers(0, 5, (3000, 4000, 1), np.uint8)
    exif, file = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Orientation] = 6
    sideways = Image.fromarray(np.asarray(frame) + grain).transpose(Image.Transpose.ROTATE_90)
    sideways.save(file, "JPEG", quality=97, exif=exif)
    return file.getvalue()


def photograph(page, photo):
    with page.expect_file_chooser() as camera:
        page.locator("#label-photo").tap()
    camera.value.set_files(jpeg(photo))


def test_three_taps_take_an_unknown_barcode_to_plus_one(page, sign_up):
    sign_up(page)
    page.goto(f"/products/{barcode_number(720_001)}")
    expect(page.locator("#progress")).to_contain_text("0 products")
    page.evaluate(NOTE_UPLOADS)
    photo = phone_photo()

    photograph(page, photo)
    expect(page.locator("#capture-read")).to_contain_text("sunflower oil")
    assert page.evaluate("uploaded") < len(photo) / 4
    page.get_by_role("button", name="Save", exact=True).tap()

    expect(page.get_by_text("+1 towards your free month")).to_be_in_viewport()
    expect(page.locator("#progress")).to_contain_text("1 product · 2% · 20p off")
    assert page.evaluate("'uploaded' in window"), "the page was not reloaded"
    expect(page.get_by_role("link", name="Report a problem")).to_be_visible()


def test_a_failed_upload_is_sent_again_without_retaking(new_page):
    page = new_page(service_workers="block")
    page.goto(f"/products/{barcode_number(720_002)}")
    send_again = page.get_by_role("button", name="Send again")
    page.evaluate(EXPECT_A_FAILED_FETCH)
    page.context.set_offline(True)
    photograph(page, LABEL)
    expect(page.get_by_text("did not get through")).to_be_visible()
    page.context.set_offline(False)
    busy = '<div data-refusal="busy">We are reading other photos.</div>'
    page.route("**/capture/*", lambda route: route.fulfill(status=503, body=busy), times=1)
    send_again.tap()
    expect(page.get_by_text("reading other photos")).to_be_visible()

    send_again.tap()

    expect(page.locator("#capture-read")).to_contain_text("will not earn")
    expect(send_again).to_be_hidden()
    expect(page.locator("#progress")).to_have_count(0)

    # A retake that fails says why, and leaves the earlier read to be saved.
    page.evaluate(NOTE_UPLOADS)
    undecodable = bytes(700_000)
    photograph(page, undecodable)
    expect(page.get_by_role("alert")).to_contain_text("not a JPEG")
    assert page.evaluate("uploaded") == len(undecodable)
    page.get_by_role("button", name="Save", exact=True).tap()
    expect(page.locator("#outcome")).to_contain_text("Only an account earns")


def test_capturing_works_without_javascript(new_page, sign_up):
    page = new_page(java_script_enabled=False)
    sign_up(page)
    page.goto(f"/products/{barcode_number(720_003)}")

    photograph(page, LABEL)
    page.get_by_role("button", name="Send this photo").tap()
    page.get_by_label("Name").fill("Rice snaps")
    page.get_by_role("button", name="Save", exact=True).tap()

    expect(page.get_by_role("heading", level=1)).to_have_text("Rice snaps")
    expect(page.locator("#outcome")).to_contain_text("+1 towards your free month")

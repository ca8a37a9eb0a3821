import re

import pytest
from playwright.sync_api import expect

from tests.browser.support import jpeg
from tests.contributions.support import barcode_number, barcode_photo

BARCODE = barcode_number(710_001)
PRODUCT_PAGE = re.compile(rf"/products/{BARCODE}$")


@pytest.fixture(scope="module")
def camera(launch, tmp_path_factory):
    """A Chromium whose camera shows a barcode. An MJPEG video is its frames one after another."""
    video = tmp_path_factory.mktemp("camera") / "barcode.mjpeg"
    video.write_bytes(barcode_photo(BARCODE))
    browser = launch(
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream=fps=5",
        f"--use-file-for-fake-video-capture={video}",
    )
    yield browser
    browser.close()


def test_the_camera_finds_a_barcode_with_our_own_library_fetched_only_when_wanted(
    new_page, camera, server
):
    page, fetched = new_page(camera), []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto("/scan")
    assert not [url for url in fetched if "zxing" in url or "barcode-detector" in url]

    page.get_by_role("button", name="Start the camera").tap()

    expect(page).to_have_url(PRODUCT_PAGE)
    assert any("zxing_reader.wasm" in url for url in fetched)
    assert all(url.startswith(server.url) for url in fetched)

    # The next product needs no tap.
    page.get_by_role("link", name="Scan", exact=True).tap()
    page.wait_for_event("request", lambda request: "symbology=ean_13" in request.url)


def test_without_a_camera_the_page_offers_the_other_ways_in(page):
    page.goto("/scan")
    page.get_by_role("button", name="Start the camera").tap()
    expect(page.locator("#scanner")).to_contain_text("Use a photo or type the digits")

    page.get_by_label("Use a photo").set_input_files(jpeg(b"not a photo"))
    expect(page.get_by_role("alert")).to_contain_text("not a JPEG")
    page.get_by_label("Use a photo").set_input_files(jpeg(barcode_photo(BARCODE)))
    expect(page).to_have_url(PRODUCT_PAGE)


def test_typed_digits_and_a_photo_work_without_javascript(new_page):
    page = new_page(java_script_enabled=False)
    page.goto("/scan")
    page.get_by_label("Type the digits").fill(BARCODE[:-1] + "x")
    page.get_by_role("button", name="Look up").tap()
    expect(page.get_by_role("alert")).to_contain_text("digits only")

    page.get_by_label("Use a photo").set_input_files(jpeg(barcode_photo(BARCODE)))
    page.get_by_role("button", name="Send this photo").tap()
    expect(page).to_have_url(PRODUCT_PAGE)

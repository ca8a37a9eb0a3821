import io

import zxingcpp
from PIL import Image
from playwright.sync_api import expect

PRETEND_SHARE_SHEET = "navigator.share = async (data) => { window.shared = data; }"


def test_a_friend_scans_the_qr_code_subscribes_and_both_see_the_date(new_page, sign_up, subscribe):
    sponsor = new_page(color_scheme="dark", permissions=["clipboard-read", "clipboard-write"])
    sign_up(sponsor)
    sponsor.goto("/referrals")
    link = sponsor.input_value("#referral-link")
    expect(sponsor.get_by_role("link", name="E-mail", exact=True)).to_be_visible()

    sponsor.get_by_role("button", name="Copy link").click()
    expect(sponsor.get_by_role("button", name="Copied")).to_be_visible()
    assert sponsor.evaluate("navigator.clipboard.readText()") == link
    picture = Image.open(io.BytesIO(sponsor.locator(".qr").screenshot()))
    assert zxingcpp.read_barcode(picture).text == link

    friend = new_page()
    friend.goto(link)
    expect(friend.locator("[name=referral_code]")).to_have_value(link.rpartition("/")[2])
    sign_up(friend)
    subscribe(friend)
    date = friend.locator("#referral-coming strong").inner_text()

    sponsor.add_init_script(PRETEND_SHARE_SHEET)
    sponsor.reload()
    expect(sponsor.locator("#friends")).to_contain_text(f"50% is expected on {date}")
    sponsor.get_by_role("button", name="Share").click()
    assert sponsor.evaluate("window.shared.url") == link
    assert sponsor.evaluate("document.documentElement.scrollWidth") <= 390

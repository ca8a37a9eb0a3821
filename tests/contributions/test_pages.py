import io

import pytest
from jinja2 import ChoiceLoader, DictLoader

from app.catalog import revisions
from tests.contributions.support import (
    barcode_photo,
    caller_of,
    contribute,
    new_barcode,
    receipt_for,
)

BARCODE = new_barcode()
HTMX = {"HX-Request": "true"}


def send_photo(client, path, photo, **options):
    return client.submit(path, {"photo": (io.BytesIO(photo), "photo.jpg")}, **options)


def save(client, user, text="Rice, salt.", confidence=0.99, headers=None, **typed):
    receipt = receipt_for(caller_of(user), BARCODE, text, confidence)
    form = {"text": text, "receipt": receipt, **typed}
    return client.sign_in(user).submit(f"/capture/{BARCODE}/save", form, headers=headers)


def test_the_scanner_answers_a_new_visitor_and_can_show_samples(app, client):
    assert client.get("/scan").status_code == 200
    app.jinja_env.loader = ChoiceLoader([DictLoader({"demo": "Try these"}), app.jinja_env.loader])
    app.config["DEMO_PANEL"] = "demo"
    assert "Try these" in client.get("/scan").text


@pytest.mark.parametrize(
    ("query", "barcode"),
    [
        ({"barcode": " 0 71832 04519 4"}, "0071832045194"),
        ({"barcode": "01234565"}, "01234565"),
        ({"barcode": "01234565", "symbology": "upc_e"}, "0012345000065"),
    ],
)
def test_what_is_typed_or_scanned_leads_to_the_canonical_product(client, query, barcode):
    assert client.get("/scan", query_string=query).location == f"/products/{barcode}"


def test_a_refused_barcode_says_why_and_keeps_what_was_typed_as_text(client):
    response = client.get("/scan", query_string={"barcode": '"><b>12'})
    assert response.status_code == 422
    assert "digits only" in response.text
    assert 'value="&#34;&gt;&lt;b&gt;12"' in response.text


def test_a_photo_of_a_barcode_leads_to_the_product(client):
    assert send_photo(client, "/scan", barcode_photo(BARCODE)).location == f"/products/{BARCODE}"


@pytest.mark.parametrize("path", ["/scan", f"/capture/{BARCODE}"])
def test_a_refused_photo_says_why_beside_the_form(client, path):
    response = send_photo(client, path, b"not a photo")
    assert response.status_code == 422
    assert "not a JPEG" in response.text
    assert 'type="file"' in response.text


def test_saving_shows_the_list_the_reward_and_the_way_to_report_or_retake(client, user):
    page = save(client, user, name="<i>Rice</i> cakes", headers=HTMX).text
    assert "<html" not in page
    assert "&lt;i&gt;Rice&lt;/i&gt; cakes" in page
    assert "+1 towards your free month" in page
    assert "1 product · 2% · 20p off" in page
    assert f'href="/products/{BARCODE}/report"' in page
    assert f'href="/capture/{BARCODE}"' in page


def test_past_a_free_month_the_page_stops_saying_plus_one(client, user, configure):
    configure(MUNCHABLE_PERCENT_PER_PRODUCT=100)
    contribute(user)
    page = save(client, user).text
    assert "+1" not in page
    assert "2 products · 100% · £10 off" in page


def test_a_blurry_save_offers_a_retake(client, user):
    page = save(client, user, confidence=0.3).text
    assert "earns nothing" in page
    assert "Take a sharper photo" in page


def test_an_unconfirmed_user_is_told_when_their_product_counts(client, user):
    user.confirmed_at = None
    assert "counts once you confirm" in save(client, user).text


def test_a_save_without_a_receipt_saves_nothing(client):
    response = client.submit(f"/capture/{BARCODE}/save", {"text": "Water."})
    assert response.status_code == 422
    assert not revisions.history(BARCODE)


def test_opening_a_finished_capture_again_shows_the_product(client):
    assert client.get(f"/capture/{BARCODE}/save").location == f"/products/{BARCODE}"

import io
import os
import sys
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile

import numpy as np
import pytest
import zxingcpp
from PIL import Image

from app.catalog import revisions
from app.catalog.models import Product
from app.contributions import photos
from app.core.database import db
from app.labels.render import render_label
from tests.contributions.support import barcode_photo, caller_of, new_barcode, receipt_for

BARCODE = new_barcode()
TEXT = "Rice, sugar, salt.\nMay contain milk."
PHOTO = render_label("Rice flour, sugar, sunflower oil, salt. May contain milk.")


@pytest.fixture
def headers(bearer, user):
    return bearer(user)


@pytest.fixture
def body(user):
    return {
        "barcode": BARCODE,
        "text": TEXT,
        "receipt": receipt_for(caller_of(user), BARCODE, TEXT),
    }


@pytest.fixture
def save(client, headers):
    return lambda body: client.post("/api/contributions", json=body, headers=headers)


def upload(client, headers, photo=PHOTO, barcode=BARCODE, path="/api/ocr"):
    form = {"barcode": barcode, "photo": (io.BytesIO(photo), "photo.jpg")}
    return client.post(path, data=form, headers=headers)


def refusal(response):
    assert response.json["message"]
    return response.status_code, response.json["error"]


def test_a_photo_is_read_saved_counted_and_found_by_the_next_person(client, headers, save, bearer):
    read = upload(client, headers).json
    assert "sunflower oil" in read["text"]
    assert (read["confident"], read["advice"], read["notice"]) == (True, [], None)
    assert not revisions.history(BARCODE)

    saved = save({**read, "name": "Rice snaps", "brand": "Sunny"})

    assert saved.json == {
        "barcode": BARCODE,
        "earned": True,
        "reason": "new_product",
        "message": "+1 towards your free month",
        "points": 0,
    }
    assert client.get("/api/contributions", headers=headers).json["current"]["newProducts"] == 1
    assert client.get(f"/api/lookup?barcode={BARCODE}", headers=bearer()).json["product"]
    assert db.session.get(Product, BARCODE).name == "Rice snaps"
    assert [revision.text for revision in revisions.history(BARCODE)] == [read["text"]]


def test_a_device_is_told_before_saving_that_it_will_not_earn(client, bearer):
    device = bearer()
    read = upload(client, device).json
    assert "will not earn" in read["notice"]

    saved = client.post("/api/contributions", json=read, headers=device).json

    assert (saved["earned"], saved["reason"]) == (False, "no_account")
    assert client.get("/api/contributions", headers=device).status_code == 403


def test_a_program_needs_a_token(client):
    assert upload(client, {}).status_code == 401
    assert client.post("/api/contributions", json={}).status_code == 401
    assert client.get("/api/contributions").status_code == 401


def test_each_spelling_of_a_barcode_is_one_product_that_earns_once(user, save):
    earned = []
    for spelling in ("071832045194", "0071832045194", "00071832045194"):
        receipt = receipt_for(caller_of(user), "0071832045194", TEXT)
        earned.append(save({"barcode": spelling, "text": TEXT, "receipt": receipt}).json["earned"])
    assert earned == [True, False, False]


def test_the_same_request_gets_the_first_answer_even_after_the_receipt_expires(save, body, clock):
    first = save(body).json
    clock.advance(days=40)
    assert save(body).json == first
    assert first["earned"]
    assert len(revisions.history(BARCODE)) == 1


@pytest.mark.parametrize(("seconds", "error"), [(1800, None), (1801, "expired_receipt")])
def test_a_receipt_lasts_thirty_minutes(save, body, clock, seconds, error):
    clock.advance(seconds=seconds)
    assert save(body).json.get("error") == error


@pytest.mark.parametrize(
    "change",
    [
        {"text": "Rice, sugar, salt."},
        {"text": TEXT + " "},
        {"barcode": new_barcode()},
        {"receipt": ""},
        {"receipt": "reçu.signé"},
    ],
)
def test_a_receipt_covers_one_text_and_one_barcode(save, body, change):
    assert refusal(save(body | change)) == (422, "invalid_receipt")
    assert not revisions.history(BARCODE)


def test_a_receipt_is_good_only_for_whoever_asked(client, body, bearer, make_user):
    for someone_else in (bearer(make_user()), bearer()):
        response = client.post("/api/contributions", json=body, headers=someone_else)
        assert refusal(response) == (422, "invalid_receipt")


def test_only_the_confidence_inside_the_receipt_counts(user, save, body):
    blurry = receipt_for(caller_of(user), BARCODE, TEXT, confidence=0.3)
    spliced = f"{body['receipt'].rpartition('.')[0]}.{blurry.rpartition('.')[2]}"
    assert refusal(save(body | {"receipt": spliced})) == (422, "invalid_receipt")

    claimed = body | {"receipt": blurry, "confidence": 1, "confident": True}
    assert save(claimed).json["reason"] == "low_confidence"


def test_a_receipt_survives_a_rotation_of_the_key_and_not_its_withdrawal(app, save, body):
    old_key, app.secret_key = app.secret_key, "the next key"
    assert refusal(save(body)) == (422, "invalid_receipt")
    app.config["SECRET_KEY_FALLBACKS"] = [old_key]
    assert save(body).json["earned"]


def test_line_endings_changed_by_a_form_are_saved_as_they_were_read(save, body):
    assert save(body | {"text": TEXT.replace("\n", "\r\n")}).json["earned"]
    assert revisions.history(BARCODE)[0].text == TEXT


@pytest.mark.parametrize("change", [{"text": None}, {"receipt": 4}, {"name": []}])
def test_a_malformed_request_names_its_field(save, body, change):
    response = save(body | change)
    assert refusal(response) == (422, "invalid_request")
    assert response.json["message"].startswith(*change)


@pytest.mark.parametrize(
    ("photo", "barcode", "error"),
    [
        (b"", BARCODE, "photo_missing"),
        (b"%PDF-1.7", BARCODE, "not_an_image"),
        (barcode_photo(BARCODE), BARCODE, "no_ingredients"),
        (PHOTO, "", "barcode_missing"),
        (PHOTO, "9520000000000", "barcode_check_digit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_upload_that_cannot_be_read_says_why(client, headers, photo, barcode, error):
    assert refusal(upload(client, headers, photo, barcode)) == (422, error)


def test_a_barcode_is_read_from_a_photo_in_its_canonical_form(client):
    photo = barcode_photo("04252614", zxingcpp.BarcodeFormat.UPCE)
    assert upload(client, {}, photo, path="/api/barcode").json == {"barcode": "0042100005264"}
    assert refusal(upload(client, {}, PHOTO, path="/api/barcode")) == (422, "no_barcode")


def test_a_flood_of_photos_is_refused_for_its_sender_alone(client, headers, bearer, monkeypatch):
    monkeypatch.setattr(photos, "PHOTOS_PER_CALLER", "2/minute")
    statuses = [upload(client, headers, b"x").status_code for _ in range(3)]
    assert statuses == [422, 422, 429]
    assert upload(client, bearer(), b"x").status_code == 422


def test_a_large_upload_touches_no_file(client, headers):
    pixels = np.asarray(Image.open(io.BytesIO(PHOTO)))
    file = io.BytesIO()
    Image.fromarray(np.pad(pixels, [(500,), (300,), (0,)], "edge")).save(
        file, "PNG", compress_level=0
    )
    assert file.tell() > 4_000_000
    # Built by hand, because the test client would spool a large form to a file of its own.
    form = (
        b'--x\r\nContent-Disposition: form-data; name="barcode"\r\n\r\n%b\r\n'
        b'--x\r\nContent-Disposition: form-data; name="photo"; filename="a.png"\r\n\r\n%b\r\n--x--'
    ) % (BARCODE.encode(), file.getvalue())
    upload(client, headers)

    with files_written() as written:
        response = client.post(
            "/api/ocr", data=form, content_type="multipart/form-data; boundary=x", headers=headers
        )

    assert "sunflower oil" in response.json["text"]
    assert written == []


def test_the_watch_on_files_sees_a_spooled_upload():
    with files_written() as written, SpooledTemporaryFile(max_size=1) as spool:
        spool.write(b"a photo")
    assert written


@contextmanager
def files_written():
    """Every path that Python opens for writing meanwhile."""
    written, watching = [], True

    def watch(event, details):
        # A number in place of a path is a pipe that is already open.
        if watching and event == "open" and not isinstance(details[0], int):
            path, _, flags = details
            if flags & (os.O_WRONLY | os.O_RDWR) and path != os.devnull:
                written.append(path)

    sys.addaudithook(watch)
    try:
        yield written
    finally:
        watching = False

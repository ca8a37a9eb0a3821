"""A condition and a photo are planted, taken through the whole product, and looked for."""

import base64
import logging
import re
import tempfile
from datetime import timedelta
from io import BytesIO

import pytest
from flask import request, request_finished, session
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from app.core.settings import settings
from app.labels.render import render_label
from tests.admin.support import open_console
from tests.site.support import tables, tables_holding
from tests.support import program

# No page, message or label here has another reason to say this.
CONDITION = "lupin"
BARCODE = "9529900000015"
MARK = b"planted-photo-mark"


def planted_photo():
    """A label with the mark in a JPEG comment, long enough that Werkzeug would spool it."""
    jpeg = render_label("Rice flour, sugar, sunflower oil, salt.")
    comment = b"\xff\xfe\xea\x62" + ((MARK + b" ") * 4000)[:60_000]
    return jpeg[:2] + comment * 10 + jpeg[2:]


def holds_photo(data):
    encoded = (MARK, MARK.hex().encode(), base64.b64encode(MARK))
    return any(form in data for form in encoded)


def leaks(text):
    return CONDITION in text.lower() or holds_photo(text.encode())


@pytest.fixture
def addresses(app):
    """Every address that is asked for, redirected to, linked or posted to, and every cookie."""
    seen = []

    def note(_app, response):
        seen.extend([request.url, str(response.headers), repr(dict(session))])
        if response.mimetype == "text/html":
            seen.extend(
                re.findall(
                    r'(?:href|src|action|hx-get|hx-post)="([^"]*)"', response.get_data(as_text=True)
                )
            )

    with request_finished.connected_to(note, app):
        yield seen


def operator_pages(client, start):
    """Every page of the console that links lead to, by its path."""
    pages, waiting = {}, [start]
    while waiting:
        path = waiting.pop()
        if path not in pages:
            response = client.get(path)
            assert response.status_code == 200, path
            pages[path] = response.text
            waiting += re.findall(r'href="(/admin[^"#]*)', response.text)
    return pages


def test_a_condition_and_a_photo_reach_nothing_that_they_should_not(
    app, buyer, bearer, clock, make_user, addresses, caplog, capfd, tmp_path, monkeypatch
):
    client, world = app.test_client(), buyer.world
    program("tesseract")
    caplog.set_level(logging.DEBUG)
    photo, token = planted_photo(), bearer(buyer.user)
    assert holds_photo(photo)

    client.submit("/get-started", {"conditions": CONDITION})
    client.sign_in(buyer.user)
    client.submit("/get-started", {"conditions": CONDITION, "step": "save", "consent": "on"})
    upload = {"barcode": BARCODE, "photo": FileStorage(BytesIO(photo), "a.jpg")}
    boundary, body = encode_multipart(upload)
    with monkeypatch.context() as patch:
        # With no folder for them, making a temporary file fails the request.
        patch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
        kind = f"multipart/form-data; boundary={boundary}"
        read = client.post("/api/ocr", data=body, content_type=kind, headers=token).json
    client.submit(f"/capture/{BARCODE}/save", {"text": read["text"], "receipt": read["receipt"]})
    buyer.skip_to(clock.now + timedelta(days=30))
    world.stripe.act.pay_checkout(client.submit("/checkout").location, "4242424242424242")
    world.catch_up()
    client.submit("/me/household", {"name": "Sam", "conditions": CONDITION, "consent": "on"})
    client.submit(f"/products/{BARCODE}/report", {"reason": "Another pack."})
    for path in (f"/products/{BARCODE}", "/get-started/verdict", "/me", "/account"):
        assert CONDITION in client.get(path).text.lower(), path
    for path in ("/me/history", "/me/alternatives", "/rewards", "/account/export"):
        assert client.get(path).status_code == 200, path
    buyer.renew()
    open_console(operator := app.test_client(), make_user(operator=True))
    console = operator_pages(operator, f"/admin/users/{buyer.id}")
    monkeypatch.setattr(settings(), "metrics_token", "scraper")
    metrics = operator.get("/metrics", headers={"Authorization": "Bearer scraper"})

    assert buyer.bills == [980, 1000]
    assert tables_holding(CONDITION) == {"profiles"}
    assert not holds_photo(repr(tables()).encode())
    assert not [f for f in tmp_path.rglob("*") if f.is_file() and holds_photo(f.read_bytes())]
    assert not leaks(caplog.text + "".join(capfd.readouterr()))
    assert world.stripe.requests
    assert not leaks(repr(world.stripe.requests))
    assert BARCODE not in repr(world.stripe.requests)
    assert not [address for address in addresses if leaks(address)]
    assert not [path for path, page in console.items() if leaks(page)]
    assert buyer.user.email in console[f"/admin/users/{buyer.id}"]
    assert BARCODE in console["/admin/reports"]
    assert metrics.status_code == 200
    assert not leaks(metrics.text)

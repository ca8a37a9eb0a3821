"""Generated bad input, on every route of the route table, never gets a 5xx.

Each route is first sent a sound request, which shows the fields that it reads. Then each field is
spoilt in turn with the others left sound, so that the bad value gets past the first check.
BAD_INPUT_TRIES=50 tries every value in every field, which takes minutes.
"""

import json
import os
import random
from io import BytesIO
from urllib.parse import quote

import pytest
from werkzeug.datastructures import ImmutableMultiDict

from tests.admin.support import open_console
from tests.contributions.support import caller_of, new_barcode, receipt_for
from tests.production.routes import Visitor, every_route, furnish, path_of

TRIES = int(os.environ.get("BAD_INPUT_TRIES", "1"))
TEXTS = [
    *("", " ", "\0", "a\0b", "\r\nX: y", "-1", "0", "1.5", "1e999", "NaN", "²", "١٢٣", "é", "💥"),
    *("2147483648", "9" * 20, "9" * 5000, "x" * 70_000, "a " * 3000, "(" * 3000, "\u202e\ufeff"),
    *("'\"; --", "%", "%s", "\\", "*", "a:b & !c", "{{7*7}}", "<b>", "../..", "//[", "http://[::1"),
    *("@", "a@b", "a@" + "b" * 300 + ".com", "İ@ß.com", "2027-13", "a.b.c", "null", "[]"),
]
JSON_VALUES = [None, True, -1, 1e308, 10**30, [], [[]], [None], {}, {"a": 1}, "\ud800"]
BODIES = [
    *(b"", b"{", b"[]", b"null", b"7", b'"x"', b"\xff\xfe", b"[" * 5000, b'{"a": NaN}'),
    *(b"a=%ff&%=%", b"--x\r\n\r\n--x--", b"x" * (2 << 20)),
]
TYPES = [
    *("application/json", "application/x-www-form-urlencoded", "multipart/form-data"),
    *("multipart/form-data; boundary=x", "text/plain; charset=nonsense"),
]
HEADERS = [
    *("Accept", "Accept-Encoding", "Accept-Language", "Authorization", "HX-Request", "HX-Target"),
    *("If-None-Match", "Origin", "Range", "Referer", "Stripe-Signature", "X-CSRFToken"),
]
FILES = [b"", b"\xff\xd8\xff\xe0", b"\x89PNG\r\n\x1a\n" + b"\0" * 30, b"GIF89a", b"<svg/>"]
ERASING = ("remove", "forget", "revoke", "suspend", "clear")


class Fuzzer:
    def __init__(self, visitor, parts, sound, seed):
        self.visitor, self.parts, self.sound = visitor, parts, sound
        self.random, self.failures = random.Random(seed), []

    def texts(self):
        noise = "".join(chr(self.random.choice(range(1, 0x3000, 7))) for _ in range(12))
        return self.random.sample([*TEXTS, noise], min(TRIES, len(TEXTS) + 1))

    def send(self, method, path, **options):
        described = f"{method} {path[:80]} { ({k: repr(v)[-120:] for k, v in options.items()}) }"
        try:
            response = self.visitor.send(method, path, **options)
        except Exception as error:
            self.failures.append(f"{described}: {error!r:.200}")
        else:
            if response.status_code >= 500:
                self.failures.append(f"{described}: {response.status_code}")

    def spoil(self, method, rule, fields_read):
        path = path_of(rule, self.parts)
        carrier = "query_string" if method == "GET" else "data"
        fields_read.clear()
        self.send(method, path, **{carrier: self.sound})
        for field in sorted(fields_read - {"csrf_token"}):
            for text in self.texts():
                query = {**self.sound, field: text} if method == "GET" else {field: text}
                form = None if method == "GET" else {**self.sound, field: text}
                self.send(method, path, query_string=query, data=form)
        for part in sorted(rule.arguments):
            for text in self.texts():
                spoilt = path.replace(f"/{self.parts[part]}", f"/{quote(text[:6000])}", 1)
                self.send(method, spoilt, **{carrier: self.sound})
        for text in self.texts()[::2]:
            value = " ".join(text[:6000].encode().decode("latin-1").splitlines())
            headers = dict.fromkeys(self.random.sample(HEADERS, 3), value)
            self.send(method, path, headers=headers, **{carrier: self.sound})
        if method != "GET":
            self.spoil_bodies(method, path)

    def spoil_bodies(self, method, path):
        for _ in range(TRIES):
            body, kind = self.random.choice(BODIES), self.random.choice(TYPES)
            self.send(method, path, data=body, content_type=kind)
        photo = BytesIO(self.random.choice(FILES)), "photo.jpg"
        self.send(method, path, data={**self.sound, "photo": photo})
        sound = {**self.sound, "conditions": ["milk"], "consent": True}
        for _ in range(TRIES * 8 if path.startswith("/api/") else 1):
            value = self.random.choice(self.random.choice([TEXTS, JSON_VALUES]))
            body = json.dumps({**sound, self.random.choice(sorted(sound)): value})
            self.send(method, path, data=body, content_type="application/json")


@pytest.fixture
def fields_read(app, monkeypatch):
    """The name of each field that is looked for in a form or a query."""
    names = set()

    class Noting(ImmutableMultiDict):
        def __getitem__(self, name):
            return names.add(name) or super().__getitem__(name)

        def __contains__(self, name):
            return names.add(name) or super().__contains__(name)

        def getlist(self, name, type=None):
            return names.add(name) or super().getlist(name, type)

    monkeypatch.setattr(app.request_class, "parameter_storage_class", Noting)
    return names


@pytest.mark.both_databases
def test_no_input_gets_a_5xx(app, buyer, make_user, configure, fields_read):
    configure(RATELIMIT_ENABLED="false")
    parts = furnish(buyer, make_user())
    buyer.user.operator = True
    open_console(browser := app.test_client(), buyer.user)
    barcode, text = new_barcode(), "Rice, salt."
    sound = {
        **{"email": "new@example.com", "password": "a long password", "name": "Sam", "q": "rice"},
        **{"conditions": "milk", "consent": "on", "foods": "leek", "currency": "GBP"},
        **{"barcode": barcode, "text": text, "reason": "Because", "decision": "dismiss"},
        **{"receipt": receipt_for(caller_of(buyer.user), barcode, text), "brand": "Own"},
    }
    seed = app.config["SQLALCHEMY_DATABASE_URI"].get_backend_name()
    member = Fuzzer(Visitor(browser), parts, sound, seed)
    # Whoever is signed in is sent away from the sign-in pages before their form is read.
    stranger = Fuzzer(Visitor(app.test_client()), parts, sound, seed)
    all_read = set()

    for method, rule in sorted(every_route(), key=lambda r: any(w in r[1].rule for w in ERASING)):
        is_for_strangers = rule.endpoint.startswith(("security.", "onboarding."))
        for fuzzer in (member, stranger) if is_for_strangers else (member,):
            fuzzer.spoil(method, rule, fields_read)
            all_read |= fields_read

    failures = member.failures + stranger.failures
    assert not failures, "\n".join(failures)
    assert all_read >= {"email", "barcode", "conditions", "reason", "q", "receipt", "next"}


def test_the_sign_in_pages_refuse_json_and_a_broken_next_address(client):
    visitor = Visitor(client)
    assert visitor.send("POST", "/login", json=7).status_code == 415
    assert visitor.send("POST", "/login?next=http://[::1").status_code == 400


@pytest.mark.parametrize("path", ["/login", "/register", "/change", "/verify", "/account/delete"])
def test_a_password_too_long_to_hash_is_refused_by_name(client, make_user, path):
    user, long = make_user(password="a long password"), "x" * 5000
    if path not in ("/login", "/register"):
        client.sign_in(user)
    form = {"email": "new@example.com" if path == "/register" else user.email, "understood": "on"}
    passwords = dict.fromkeys(("password", "new_password", "new_password_confirm"), long)
    response = client.submit(path, {**form, **passwords})
    assert "at most 128" in response.text

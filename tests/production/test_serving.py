"""The production app's pages: behind a proxy, with a server down, and with a new signing key."""

import json
import logging
import re
from contextlib import ExitStack
from io import BytesIO

import pytest
import requests
from sqlalchemy import select

from app.accounts import tokens
from app.accounts.users import create_account
from app.core import logs
from app.core.database import db
from app.core.models import Mail
from app.factory import create_app, create_production_app
from app.labels.render import render_label
from tests.admin.test_probes import scraped
from tests.conftest import Client
from tests.contributions.support import caller_of, new_barcode, receipt_for
from tests.production.routes import Visitor

BARCODE = "5000112637922"


@pytest.fixture
def production(deployment, configure, monkeypatch):
    """Makes the production app in this process, with further variables."""
    monkeypatch.setattr("app.factory.init_logs", lambda app: None)
    ours = ("DATABASE_URL", "REDIS_URL", "SECRET_KEY", "STRIPE_", "MUNCHABLE_")
    with ExitStack() as stack:

        def client(**variables):
            configure(**{k: v for k, v in deployment.env.items() if k.startswith(ours)})
            configure(MUNCHABLE_BASE_URL="http://localhost", **variables)
            app = create_production_app()
            app.test_client_class = Client
            with app.app_context():
                stack.callback(db.engine.dispose)
            return app.test_client()

        yield client


def tries_until_refused(clients, path, forwarded_for):
    """Takes turns between web processes. Each try claims another address in front of the real."""
    for n in range(200):
        headers = {"X-Forwarded-For": f"10.0.0.{n}, {forwarded_for}"}
        if clients[n % len(clients)].send("POST", path, headers=headers).status_code == 429:
            return n
    return None


def test_limits_are_shared_see_the_real_client_and_outlast_redis(production, redis):
    behind = [Visitor(production(MUNCHABLE_TRUSTED_PROXIES=1)) for _ in range(2)]
    assert tries_until_refused(behind, "/login", "203.0.113.1") == 20
    assert tries_until_refused(behind, "/login", "203.0.113.1") == 0
    assert tries_until_refused(behind, "/register", "203.0.113.2") == 20
    redis.stop()
    assert tries_until_refused(behind[:1], "/login", "203.0.113.3") == 20

    direct = [Visitor(production(MUNCHABLE_TRUSTED_PROXIES=0))]
    assert tries_until_refused(direct, "/login", "203.0.113.4") == 20
    assert tries_until_refused(direct, "/login", "203.0.113.5") == 0


def test_with_redis_down_pages_capture_checkout_and_webhooks_work(
    deployment, production, redis, postgres
):
    redis.stop()
    client = production(MUNCHABLE_OCR_ENGINE="tesseract").sign_in(create_account("a@example.com"))
    browser, photo = Visitor(client), render_label("Rice, sugar, sunflower oil, salt.")
    for path in ("/", "/scan", "/rewards", f"/products/{BARCODE}"):
        assert client.get(path).status_code in (200, 404), path
    form = {"barcode": BARCODE, "photo": (BytesIO(photo), "label.jpg")}
    read = browser.send("POST", "/api/ocr", data=form).json
    assert browser.send("POST", "/api/contributions", json=read).json["earned"]
    deployment.stripe.act.pay_checkout(browser.send("POST", "/api/checkout").json["url"])
    answers = []

    def deliver(url, body, headers):
        answers.append(client.post("/webhooks/stripe", data=body, headers=headers).status_code)
        return answers[-1]

    deployment.stripe.deliver_webhooks(deliver)
    assert set(answers) == {200}

    probe = {"Host": "10.0.0.7:8000"}
    health = client.get("/healthz", headers=probe)
    assert (health.status_code, health.json["redis"]) == (200, "down")
    assert client.get("/", headers=probe).status_code == 400
    db.session.remove()
    postgres.stop()
    try:
        assert client.get("/healthz").status_code == client.get("/scan").status_code == 503
    finally:
        postgres.start()
    assert client.get("/healthz").status_code == 200


def test_any_web_worker_reports_them_all_and_the_logs_hold_nothing_private(deployment):
    deployment.serve(workers=2, MUNCHABLE_METRICS_TOKEN="s3cret")
    url, token = deployment.url, {"Authorization": "Bearer s3cret"}
    sent = 0

    def both_have_answered():
        nonlocal sent
        sent += 1
        requests.get(f"{url}/api/lookup?barcode={BARCODE}0&condition=coeliac", timeout=60)
        return len(set(re.findall(r'"pid": (\d+).*/api/lookup', deployment.log("web")))) == 2

    deployment.wait(both_have_answered, "both workers")
    requests.post(f"{url}/reset/a-reset-token", {"email": "a@example.com"}, timeout=60)
    requests.get(f"{url}/products/{BARCODE}1/history", headers=token, timeout=60)
    series = ("munchable_request_seconds_count", "GET", "/api/lookup", "422")
    deployment.wait(
        lambda: scraped(requests.get(f"{url}/metrics", headers=token).text).get(series) == sent,
        "every lookup to be counted",
    )

    log = deployment.log("web")
    routes = {json.loads(line)["route"] for line in log.splitlines()}
    assert routes >= {"/api/lookup", "/reset/<token>", "/products/<barcode>/history"}
    for private in (BARCODE, "coeliac", "a-reset-token", "a@example.com", "s3cret"):
        assert private not in log


def test_a_crash_is_logged_with_its_place_and_without_the_request(app, client, caplog, monkeypatch):
    monkeypatch.setattr(logging, "captureWarnings", lambda capture: None)
    logs.init_logs(app)
    app.testing = False
    caplog.handler.setFormatter(logs.JsonLines())

    @app.get("/crash/<barcode>")
    def crash(barcode):
        raise KeyError(f"coeliac {barcode}")

    assert client.get(f"/crash/{BARCODE}?q=lupin").status_code == 500
    line = json.loads(caplog.text.splitlines()[0])
    assert (line["route"], line["error"]) == ("/crash/<barcode>", "KeyError")
    assert line["stack"][-1].endswith("in crash")
    assert not re.search(f"coeliac|lupin|{BARCODE}", caplog.text)


def test_rotating_the_key_keeps_sessions_forms_receipts_and_links_until_the_old_one_goes(
    database_url, configure, clock
):
    def site(key, *fallbacks):
        configure(SECRET_KEY_FALLBACKS=",".join(fallbacks))
        app = create_app(database_url=database_url, secret_key=key)
        app.test_client_class = Client
        return app

    def issue(app, email):
        with app.app_context():
            db.create_all()
            user, barcode = create_account(email), new_barcode()
            app.test_client().submit("/reset", {"email": email})
            body = db.session.scalar(select(Mail.body).where(Mail.recipient == email))
            read = {"barcode": barcode, "text": "Rice."}
            read["receipt"] = receipt_for(caller_of(user), barcode, "Rice.")
            token = tokens.issue_api_token(user.id, "test")
            return Visitor(app.test_client().sign_in(user)), read, token, body

    def honoured(app, browser, read, token, body):
        with app.app_context():
            browser.client = app.test_client()
            program = {"Authorization": f"Bearer {token}"}
            saved = app.test_client().post("/api/contributions", json=read, headers=program)
            answers = (
                browser.send("GET", "/rewards"),
                browser.send("POST", "/account/tokens", data={"name": "New"}),
                saved,
                app.test_client().get(re.search(r"/reset/\S+", body)[0]),
            )
            return [answer.status_code < 300 for answer in answers]

    before = issue(site("old"), "before@example.com")
    rotating, rotated = site("new", "older", "old"), site("new")
    during = issue(rotating, "during@example.com")
    assert honoured(rotated, *before) == [False] * 4
    assert honoured(rotating, *before) == [True] * 4
    assert honoured(rotated, *during) == [True] * 4

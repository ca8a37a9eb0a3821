"""Every GET route in the route table, on a small site and on one with three times the data."""

from contextlib import contextmanager

import pytest
import stripe as sdk
from flask import request
from sqlalchemy import event

from app.accounts.users import get_user
from app.billing.client import client as stripe_client
from app.core.database import db
from app.scans import saved
from app.scans.people import current_household
from tests.admin.support import open_console
from tests.population import MEMBER, populate
from tests.production.routes import page_requests

METRICS_TOKEN = "scraper"


@contextmanager
def statements_run():
    """What reaches the driver, since a prepared query goes round SQLAlchemy's events."""
    run = []

    def trace(connection, *_):
        # SQLite also reports what its full-text index does inside a statement, as comments.
        connection.set_trace_callback(lambda sql: sql.startswith("--") or run.append(sql))

    db.session.remove()
    event.listen(db.engine, "checkout", trace)
    yield run
    event.remove(db.engine, "checkout", trace)


def query_counts(app, scale):
    db.session.remove()
    db.drop_all()
    parts = populate(40 * scale, 2 * scale, products_a_month=6, rare=4)
    open_console(client := app.test_client(), get_user(MEMBER))
    counts = {}
    with statements_run() as run:
        for name, path, headers in page_requests(parts, METRICS_TOKEN):
            run.clear()
            assert client.get(path, headers=headers).status_code < 400, name
            counts[name] = len(run)
    return counts


@pytest.fixture
def stripe_calls(world, monkeypatch):
    """The path of each request that called Stripe."""
    calls, send = [], sdk.HTTPClient.request_with_retries

    def note(self, method, url, *args, **options):
        calls.append(request.path)
        return send(self, method, url, *args, **options)

    monkeypatch.setattr(sdk.HTTPClient, "request_with_retries", note)
    return calls


def test_no_page_calls_stripe_or_makes_more_queries_as_the_data_grows(app, stripe_calls, configure):
    configure(RATELIMIT_ENABLED="false", MUNCHABLE_METRICS_TOKEN=METRICS_TOKEN)

    @app.get("/wasteful")
    def a_page_with_both_faults():
        stripe_client().v1.customers.list()
        return [saved.is_saved(current_household(), b) for b in saved.barcodes(current_household())]

    small, large = query_counts(app, 1), query_counts(app, 3)
    growing = {name: (small[name], large[name]) for name in small if large[name] > small[name]}
    assert growing.keys() == {"/wasteful", "/wasteful (htmx)"}, growing
    assert set(stripe_calls) == {"/wasteful"}

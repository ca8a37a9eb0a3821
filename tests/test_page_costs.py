"""Every route in the route table, on a small site and on one with three times the data."""

from contextlib import contextmanager
from functools import cache

import pytest
import stripe as sdk
from flask import has_request_context, request
from sqlalchemy import event, update

from app.accounts.users import get_user
from app.billing.client import client as stripe_client
from app.contributions import reader
from app.core import clock
from app.core.database import db
from app.core.prepared import Prepared
from app.referrals.models import Voucher
from app.scans import saved
from app.scans.people import current_household
from tests.admin.support import open_console
from tests.population import MEMBER, populate
from tests.production.routes import every_route, page_requests
from tests.support import program
from tests.writes.tour import Tour

METRICS_TOKEN = "scraper"
# Only what someone does about paying waits for Stripe.
CALL_STRIPE = {
    "POST /checkout",
    "POST /api/checkout",
    "POST /billing/portal",
    "POST /admin/referrals/<int(max=2147483647):referral_id>",
}


@pytest.fixture
def counting(app, monkeypatch):
    """`with counting(counts, name)` counts queries, with the prepared ones that go round events."""
    run, rows = [], Prepared.rows
    event.listen(db.engine, "before_cursor_execute", lambda *_: run.append(1))
    monkeypatch.setattr(Prepared, "rows", lambda *a, **k: run.append(1) or rows(*a, **k))

    @contextmanager
    def count(counts, name):
        before = len(run)
        yield
        counts[name] = len(run) - before

    return count


def query_counts(app, world, counting, scale):
    db.session.remove()
    db.drop_all()
    parts = populate(40 * scale, 2 * scale, products_a_month=6, rare=4)
    open_console(client := app.test_client(), get_user(MEMBER))
    counts = {}
    for name, path, headers in page_requests(parts, METRICS_TOKEN):
        with counting(counts, name):
            assert client.get(path, headers=headers).status_code < 400, name
    # Deleting an account closes its vouchers in turn, and nobody has more than one for each tier.
    db.session.execute(update(Voucher).where(Voucher.tier > 3).values(deleted_at=clock.now()))
    for write in Tour(client, world).round(scale):
        write.send(counting(counts, write.name))
    return counts


@pytest.fixture
def stripe_calls(world, monkeypatch):
    """The route of each request that called Stripe."""
    calls, send = [], sdk.HTTPClient.request_with_retries

    def note(self, method, url, *args, **options):
        if has_request_context():
            calls.append(f"{request.method} {request.url_rule}")
        return send(self, method, url, *args, **options)

    monkeypatch.setattr(sdk.HTTPClient, "request_with_retries", note)
    return calls


def test_no_route_makes_more_queries_as_the_data_grows_and_no_page_calls_stripe(
    app, world, counting, stripe_calls, configure, monkeypatch
):
    program("tesseract")
    # The tour sends one photo six times.
    monkeypatch.setattr(reader, "read_photo", cache(reader.read_photo))
    configure(RATELIMIT_ENABLED="false", MUNCHABLE_METRICS_TOKEN=METRICS_TOKEN)

    @app.get("/wasteful")
    def a_page_with_both_faults():
        stripe_client().v1.customers.list()
        return [saved.is_saved(current_household(), b) for b in saved.barcodes(current_household())]

    small, large = (query_counts(app, world, counting, scale) for scale in (1, 3))
    growing = {name: (small[name], large[name]) for name in small if large[name] > small[name]}
    assert growing.keys() == {"/wasteful", "/wasteful (htmx)"}, growing
    assert set(stripe_calls) == {"GET /wasteful", *CALL_STRIPE}
    writes = {f"{method} {rule}" for method, rule in every_route() if method != "GET"}
    assert writes <= {" ".join(name.split()[:2]) for name in large}, "Add these to the tour."

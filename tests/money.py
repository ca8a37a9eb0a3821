"""The app joined to the pretend Stripe: the real SDK over HTTP, signed webhooks, and the jobs."""

from contextlib import contextmanager
from datetime import timedelta
from itertools import count
from random import Random
from string import ascii_lowercase

import pytest
import stripe as sdk

from app.accounts.caller import Caller
from app.billing import setup
from app.billing.client import client as stripe_client
from app.billing.models import Customer
from app.contributions import receipts, saving
from app.core import clock as app_clock
from app.core.database import db
from app.labels.read import Read
from app.local.world import World
from app.rewards import ledger
from app.rewards.checkout import checkout_url
from jobs.status import ensure_records
from sandbox import Sandbox
from sandbox.billing.cards import VISA
from sandbox.switches import Switches

WEBHOOK_URL = "http://localhost/webhooks/stripe"
LIKELIEST_AND_OPPOSITE = {"likeliest": Switches(), "opposite": Switches.opposite()}


@contextmanager
def connected(app, clock, switches, state=None):
    """A world whose Stripe account has been set up, with `app` pointed at it."""
    box = Sandbox(state, clock, switches)
    webhooks = app.test_client()

    def send(url, body, headers):
        return webhooks.post(url, data=body, headers=headers).status_code

    def move_clock(timestamp):
        clock.now = max(clock.now, app_clock.at(timestamp))

    with box.serve() as base:
        app.config.update(STRIPE_API_BASE=base, STRIPE_SECRET_KEY=box.key)
        app.config["STRIPE_WEBHOOK_SECRET"] = setup.set_up(WEBHOOK_URL)[-1].secret
        ensure_records()
        yield World(box, move_clock, send)


def pytest_configure(config):
    config.addinivalue_line("markers", "both_ways: run with Stripe's open questions each way")


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_ways") and "switches" in metafunc.fixturenames:
        metafunc.parametrize("switches", LIKELIEST_AND_OPPOSITE, indirect=True)


@pytest.fixture
def switches(request):
    return LIKELIEST_AND_OPPOSITE[getattr(request, "param", "likeliest")]


@pytest.fixture
def world(app, clock, switches, monkeypatch):
    """`world.catch_up()` runs what is due, `world.advance(to)` moves time; see `world.stripe`."""
    monkeypatch.setattr(sdk.HTTPClient, "_sleep_time_seconds", lambda *_, **__: 0)
    with connected(app, clock, switches) as world:
        yield world


@pytest.fixture
def stripe(world):
    """The SDK's services, for doing what someone at the dashboard would."""
    return stripe_client().v1


def contribute(user_id, number):
    """Save the read of an invented product, from the receipt on: no photo is taken."""
    digits = f"952{number:09d}"
    check = -sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(digits)) % 10
    barcode, caller = f"{digits}{check}", Caller(user_id=user_id, confirmed=True)
    text = ", ".join(map("".join, _random_words(number)))
    receipt = receipts.issue(caller, barcode, Read(text, text, "", "", confidence=1))
    assert saving.save(caller, barcode, text, receipt).reason.earned
    return barcode


def _random_words(seed):
    letters = Random(seed)
    return [letters.choices(ascii_lowercase, k=8) for _ in range(6)]


class Buyer:
    """An account, and what its owner does and sees at Stripe."""

    origins = count(1)

    def __init__(self, world, user):
        self.world, self.user, self.id = world, user, user.id

    def grant(self, percent):
        origin = f"voucher:test-{next(self.origins)}"
        ledger.grant(self.id, origin, percent)
        db.session.commit()
        return origin

    def contribute(self, products=1):
        """Save confident reads of new products, and give their barcodes."""
        return [contribute(self.id, next(self.origins)) for _ in range(products)]

    def checkout(self, currency="GBP", managed=False):
        return checkout_url(self.id, currency, managed=managed)

    def subscribe(self, card=VISA, **options):
        self.world.stripe.act.pay_checkout(self.checkout(**options), card)
        self.world.catch_up()

    def skip_to(self, moment):
        """Jump, as if our jobs were down meanwhile. Far quicker than `world.advance`."""
        self.world.move_clock(moment.timestamp())
        self.world.catch_up()

    def renew(self, after=timedelta(hours=2)):
        period_end = app_clock.at(self.subscription["items"]["data"][0]["current_period_end"])
        self.skip_to(period_end + after)

    @property
    def customer(self):
        return db.session.get(Customer, self.id).stripe_id

    @property
    def subscription(self):
        return self.world.stripe.objects("subscription", customer=self.customer)[-1]

    @property
    def invoices(self):
        return self.world.stripe.objects("invoice", customer=self.customer)

    @property
    def bills(self):
        """What each invoice that stands asked for, in minor units."""
        return [i["amount_due"] for i in self.invoices if i["status"] not in ("draft", "void")]

    @property
    def statuses(self):
        return [reward.status for reward in ledger.standings(self.id)]


@pytest.fixture
def make_buyer(world, make_user):
    return lambda: Buyer(world, make_user())


@pytest.fixture
def buyer(make_buyer):
    return make_buyer()

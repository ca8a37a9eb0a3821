import json
import time
from datetime import timedelta
from random import Random

import pytest
import stripe as sdk
from sqlalchemy import func, select
from sqlalchemy.exc import OperationalError

from app.billing import inbox, payments
from app.billing.models import Payment, StripeEvent
from app.billing.plan import is_premium
from app.core.database import db
from jobs import runner
from sandbox.faults import Faults

EVENT = json.dumps({"id": "evt_1", "type": "invoice.paid", "data": {"object": {}}})


@pytest.fixture
def post(app, client, world):
    def deliver(body, signature=None):
        secret = app.config["STRIPE_WEBHOOK_SECRET"]
        signature = signature or sdk.WebhookSignature.generate_signature_header(body, secret)
        return client.post("/webhooks/stripe", data=body, headers={"Stripe-Signature": signature})

    return deliver


def stored():
    return db.session.scalar(select(func.count(StripeEvent.id)))


def held_back(world):
    """The pending events, which the app has not been given."""
    bodies = []
    world.stripe.deliver_webhooks(lambda _url, body, _headers: bodies.append(body.decode()) or 200)
    return bodies


@pytest.mark.parametrize(
    ("body", "signature"),
    [
        (b"\xff\xfe", "t=1,v1=00"),
        (EVENT, "t={now},v1=é"),
        (EVENT, "t={now},v1=" + "0" * 64),
        (EVENT, "nonsense"),
        ("[]", None),
        ("not json", None),
        ('{"id": 1, "type": "x", "data": {"object": {}}}', None),
    ],
)
def test_anything_but_a_signed_event_is_a_400(post, body, signature):
    signature = signature and signature.format(now=int(time.time()))
    assert (post(body, signature).status_code, stored()) == (400, 0)


def test_an_old_signature_cannot_be_replayed(app, post, monkeypatch):
    secret, an_hour_ago = app.config["STRIPE_WEBHOOK_SECRET"], time.time() - 3600
    with monkeypatch.context() as earlier:
        earlier.setattr(time, "time", lambda: an_hour_ago)
        signature = sdk.WebhookSignature.generate_signature_header(EVENT, secret)
    assert post(EVENT, signature).status_code == 400


def test_an_event_is_acknowledged_only_once_it_is_stored(post, monkeypatch):
    def fail(*_, **__):
        raise OperationalError("UPDATE", {}, Exception("the database is down"))

    with monkeypatch.context() as outage:
        outage.setattr(inbox, "mark_due", fail)
        assert (post(EVENT).status_code, stored()) == (503, 0)
    assert (post(EVENT).status_code, stored()) == (200, 1)


def test_the_same_news_under_another_event_id_changes_nothing(world, buyer, post):
    buyer.grant(20)
    buyer.subscribe()
    paid = world.stripe.objects("event", type="invoice.paid")[0]
    for event_id in (paid["id"], "evt_other"):
        post(json.dumps(paid | {"id": event_id}))
        world.catch_up()
    assert len(payments.history(buyer.id)) == 1
    assert (buyer.statuses, buyer.subscription["discounts"]) == (["applied"], [])


def test_sign_up_events_in_any_order_and_with_any_one_missing_end_the_same(world, make_buyer, post):
    missing, events = 0, [None]
    while missing < len(events):
        buyer = make_buyer()
        buyer.grant(20)
        world.stripe.act.pay_checkout(buyer.checkout())
        events = held_back(world)
        arriving = events[:missing] + events[missing + 1 :]
        for body in Random(missing).sample(arriving, len(arriving)):
            post(body)
            runner.run_due()
        assert (is_premium(buyer.id), buyer.statuses) == (True, ["applied"])
        assert [payment.amount for payment in payments.history(buyer.id)] == [800]
        missing += 1
    assert missing > 3


def test_partial_refunds_that_arrive_reversed_and_repeated_add_up_as_at_stripe(world, buyer, post):
    buyer.subscribe()
    for amount in (100, 250):
        world.stripe.act.refund(buyer.invoices[0]["id"], amount)
    for body in held_back(world)[::-1] * 2:
        post(body)
        runner.run_due()
    assert db.session.scalar(select(Payment.refunded)) == 350


def test_a_dispute_which_names_no_customer_reaches_its_payment(world, buyer):
    buyer.subscribe()
    world.stripe.act.dispute(buyer.invoices[0]["id"])
    world.catch_up()
    assert db.session.scalar(select(Payment.disputed))


def test_a_sweep_with_nothing_changed_is_one_request_however_many_users(world, make_buyer, clock):
    for _ in range(3):
        make_buyer().subscribe()
    world.advance(clock.now + timedelta(days=1))
    world.stripe.requests.clear()
    runner.run_now("sweep-stripe")
    assert len(world.stripe.requests) == 1


def test_after_an_outage_longer_than_stripe_keeps_events_everyone_is_read(world, buyer, clock):
    buyer.subscribe()
    world.advance(clock.now + timedelta(days=1))
    world.stripe.faults = Faults(drop_webhook=1)
    world.stripe.act.refund(buyer.invoices[0]["id"])
    world.stripe.act.cancel_in_portal(buyer.subscription["id"])
    buyer.skip_to(clock.now + timedelta(days=90))
    assert db.session.scalar(select(Payment.refunded)) == 1000

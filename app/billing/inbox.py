"""Stripe's events, pushed by webhook or fetched by the daily sweep.

An event only says whom to read again, so order and repeats do not matter.
"""

import json
from collections import Counter
from datetime import timedelta
from itertools import islice

import stripe
from flask import current_app
from sqlalchemy import ColumnElement, delete, select

from app.billing.claims import mark_due
from app.billing.client import Json, id_of, listed
from app.billing.models import Customer, Payment, StripeEvent
from app.core import clock, facts
from app.core.database import db, insert
from app.core.errors import Refusal

ABOUT_THE_PLAN = (
    "checkout.session.completed",
    "checkout.session.expired",
    "customer.subscription.created",
    "customer.subscription.updated",
    "customer.subscription.deleted",
    "customer.discount.created",
    "customer.discount.deleted",
)
ABOUT_MONEY = (
    "invoice.created",
    "invoice.finalized",
    "invoice.paid",
    "invoice.payment_failed",
    "invoice.voided",
    "invoice.marked_uncollectible",
    "charge.refunded",
    "charge.dispute.created",
    "refund.failed",
    "credit_note.created",
    "credit_note.voided",
)
# The list endpoint filters on at most twenty.
EVENT_TYPES = ABOUT_THE_PLAN + ABOUT_MONEY

SWEPT_UNTIL = "events-swept-until"
# Covers events that Stripe lists late, and a difference between its clock and ours.
SWEEP_OVERLAP = timedelta(hours=2)
SWEEP_BATCH = 100
STRIPE_KEEPS_EVENTS = timedelta(days=29)
WE_KEEP_EVENTS = timedelta(days=60)


def receive(body: bytes, signature: str | None) -> None:
    """Verify and store a webhook. If this raises, Stripe sends it again."""
    try:
        stripe.WebhookSignature.verify_header(
            body.decode(),
            signature,
            current_app.config["STRIPE_WEBHOOK_SECRET"],
            tolerance=stripe.Webhook.DEFAULT_TOLERANCE,
        )
        event = json.loads(body)
        well_formed = isinstance(event["id"], str) and isinstance(event["data"]["object"], dict)
        well_formed &= isinstance(event["type"], str)
    except (stripe.SignatureVerificationError, ValueError, TypeError, KeyError):
        well_formed = False
    if not well_formed:
        raise Refusal("bad_webhook", "That is not an event signed by Stripe.", 400)
    _store(event)


def sweep() -> Counter[str]:
    """Fetch the events that no webhook brought."""
    started = clock.now()
    since = clock.at(float(facts.read(SWEPT_UNTIL) or 0)) - SWEEP_OVERLAP
    outcomes: Counter[str] = Counter()
    if since < started - STRIPE_KEEPS_EVENTS:
        # Stripe may have forgotten some of what we missed, so everyone is read again.
        since = started - STRIPE_KEEPS_EVENTS
        mark_due(Customer.stripe_id.is_not(None), invoices_changed=True)
        db.session.commit()
    events = listed("events", types=EVENT_TYPES, created={"gte": int(since.timestamp())})
    while batch := {event["id"]: event for event in islice(events, SWEEP_BATCH)}:
        known = set(db.session.scalars(select(StripeEvent.id).where(StripeEvent.id.in_(batch))))
        for event_id, event in batch.items():
            missed = event_id not in known and _store(event)
            outcomes["missed" if missed else "already received"] += 1
    facts.write(SWEPT_UNTIL, str(started.timestamp()))
    db.session.execute(
        delete(StripeEvent).where(StripeEvent.received_at < started - WE_KEEP_EVENTS)
    )
    db.session.commit()
    return outcomes


def _store(event: Json) -> bool:
    """One transaction records the event and makes its customer due. Returns whether it was new."""
    statement = insert(StripeEvent).values(id=event["id"], type=event["type"])
    new = (
        db.session.scalar(statement.on_conflict_do_nothing().returning(StripeEvent.id)) is not None
    )
    if new:
        mark_due(_concerned(event), invoices_changed=event["type"] not in ABOUT_THE_PLAN)
    db.session.commit()
    return new


def _concerned(event: Json) -> ColumnElement[bool]:
    subject = event["data"]["object"]
    if customer_id := id_of(subject.get("customer")):
        which = Customer.stripe_id == customer_id
    else:
        # A refund or a dispute names only its charge.
        payer = select(Payment.user_id).where(Payment.charge_id == id_of(subject.get("charge")))
        which = Customer.user_id.in_(payer)
    if key := (event.get("request") or {}).get("idempotency_key"):
        which &= Customer.answered_key.is_distinct_from(key)
    return which

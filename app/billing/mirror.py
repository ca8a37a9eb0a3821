"""Brings our copy of one customer level with Stripe. Each function reads first, then writes."""

from contextlib import suppress

import stripe
from flask import current_app

from app.billing import coupons, payments, plan, shapes
from app.billing.claims import Claim
from app.billing.client import Json, client, id_of, listed, plain
from app.billing.models import Invoice, Subscription
from app.core.database import db

SUBSCRIPTION_EXPANSIONS = ["discounts.source.coupon", "customer", "latest_invoice"]


def refresh(claim: Claim, *, with_invoices: bool = False) -> bool:
    """Read the subscriptions, then the invoices if asked or if they may have changed.

    The order matters: a discount that has left its subscription is then sure to be seen on the
    invoice that took it. Returns whether the invoices were read.
    """
    customer = claim.customer
    with_invoices |= customer.invoice_changes != customer.invoice_changes_read
    expand = [f"data.{path}" for path in SUBSCRIPTION_EXPANSIONS]
    found = list(listed("subscriptions", customer=claim.stripe_id, status="all", expand=expand))
    store_subscriptions(claim, found)

    # A draft can be edited with no change of status, so it never counts as known.
    known = {i.stripe_id: i.status for i in plan.invoices(claim.user_id) if i.status != "draft"}
    latest = filter(None, (subscription["latest_invoice"] for subscription in found))
    if with_invoices or any(known.get(invoice["id"]) != invoice["status"] for invoice in latest):
        refresh_invoices(claim)
        return True
    return False


def store_subscriptions(claim: Claim, subscriptions: list[Json]) -> None:
    for subscription in subscriptions:
        for item in subscription["items"]["data"]:
            if item["price"]["currency"] != subscription["currency"]:
                item["price"] = _price_in_every_currency(item["price"]["id"])
    columns = {
        s["id"]: shapes.subscription_columns(s, _inherited_discounts(s)) for s in subscriptions
    }
    for stripe_id, values in columns.items():
        db.session.merge(Subscription(id=stripe_id, user_id=claim.user_id, **values))
    claim.commit()


def refresh_invoices(claim: Claim) -> None:
    changes = claim.customer.invoice_changes
    expand = ["data.discounts", "data.payments"]
    found = list(listed("invoices", customer=claim.stripe_id, expand=expand))[::-1]
    charges = payments.read_charges(claim.stripe_id, found)

    rows = {invoice.stripe_id: invoice for invoice in plan.invoices(claim.user_id)}
    for invoice in found:
        if invoice["id"] not in rows:
            rows[invoice["id"]] = Invoice(stripe_id=invoice["id"], user_id=claim.user_id)
            db.session.add(rows[invoice["id"]])
        for name, value in shapes.invoice_columns(invoice).items():
            setattr(rows[invoice["id"]], name, value)
    # Only a draft can be deleted, and like a void invoice it never billed anything.
    for stripe_id in rows.keys() - {invoice["id"] for invoice in found}:
        if rows[stripe_id].status == "draft":
            rows[stripe_id].status = "void"
    db.session.flush()
    payments.store(claim.user_id, [(rows[invoice["id"]].id, invoice) for invoice in found], charges)
    claim.customer.invoice_changes_read = changes
    claim.commit()


def _price_in_every_currency(price_id: str) -> Json:
    """A subscriber stays on their price when we author a new one, so settings cannot say."""
    seen: dict[str, Json] = current_app.extensions.setdefault("stripe_prices", {})
    if price_id not in seen:
        price = client().v1.prices.retrieve(price_id, {"expand": ["currency_options"]})
        seen[price_id] = plain(price)
    return seen[price_id]


def _inherited_discounts(subscription: Json) -> list[Json]:
    """The customer's discount, if it applies, or would do but for a reward."""
    discount = subscription["customer"].get("discount")
    own = (id_of(found["source"]["coupon"]) for found in subscription["discounts"])
    if not discount or not all(map(coupons.percent_in, own)):
        return []
    # Its coupon lies too deep to expand, and may since have been deleted.
    if isinstance(coupon := discount["source"]["coupon"], str):
        with suppress(stripe.InvalidRequestError):
            discount["source"]["coupon"] = plain(client().v1.coupons.retrieve(coupon))
    return [discount]

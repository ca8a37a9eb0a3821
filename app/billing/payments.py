"""The payment history: which money arrived, what became of it, and what it was paid with."""

import hmac
from collections.abc import Iterator

from sqlalchemy import select

from app.billing.client import Json, id_of, listed
from app.billing.models import Customer, Payment
from app.billing.signals import payments_stored
from app.core import clock, facts
from app.core.database import db


def read_charges(customer_id: str, invoices: list[Json]) -> dict[str, Json]:
    """The customer's successful charges, under either id by which an invoice may name one."""
    if not any(invoice["amount_paid"] for invoice in invoices):
        return {}
    charges = listed("charges", customer=customer_id)
    return {
        name: charge
        for charge in charges
        if charge["status"] == "succeeded"
        for name in (charge["id"], id_of(charge["payment_intent"]))
        if name
    }


def store(user_id: int, invoices: list[tuple[int, Json]], charges: dict[str, Json]) -> None:
    """Record each invoice's payments. What one was paid with is written once and kept."""
    rows = {row.charge_id: row for row in history(user_id)}
    is_news = False
    for invoice_id, invoice in invoices:
        for payment, charge in _paid(invoice, charges):
            if not (row := rows.get(charge["id"])):
                row = Payment(
                    charge_id=charge["id"],
                    user_id=user_id,
                    invoice_id=invoice_id,
                    amount=payment["amount_paid"],
                    paid_at=clock.at(payment["status_transitions"]["paid_at"]),
                    method_hash=method_hash(charge["payment_method_details"]),
                )
                db.session.add(row)
                is_news = True
            row.refunded, row.disputed = charge["amount_refunded"], charge["disputed"]
    if is_news:
        payments_stored.send(user_id)


def history(user_id: int) -> list[Payment]:
    """Oldest first."""
    query = select(Payment).where(Payment.user_id == user_id).order_by(Payment.paid_at)
    return list(db.session.scalars(query))


def current_method_hashes(user_id: int) -> set[str]:
    """Asks Stripe which cards and bank accounts the user has saved now."""
    customer_id = db.session.scalar(select(Customer.stripe_id).where(Customer.user_id == user_id))
    if customer_id is None:
        return set()
    methods = list(listed(f"customers/{customer_id}/payment_methods"))
    return set(filter(None, map(method_hash, methods)))


def method_hash(method: Json | None) -> str | None:
    """Identifies the card or account behind a PaymentMethod, or behind a charge's details."""
    fingerprint = method and (method.get(method["type"]) or {}).get("fingerprint")
    if not fingerprint:
        return None
    # The key is not the signing key: hashes must still match after that one is rotated.
    key = facts.random_once("payment-hash-key")
    return hmac.new(key.encode(), fingerprint.encode(), "sha256").hexdigest()


def _paid(invoice: Json, charges: dict[str, Json]) -> Iterator[tuple[Json, Json]]:
    for payment in invoice["payments"]["data"]:
        source = payment["payment"]
        charge = charges.get(id_of(source.get(source["type"])) or "")
        if payment["status"] == "paid" and payment["amount_paid"] and charge:
            yield payment, charge

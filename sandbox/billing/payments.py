"""The trail that paying an invoice leaves: an invoice payment, a payment intent and charges."""

from sandbox.billing.cards import Failure
from sandbox.kinds import Json
from sandbox.transaction import Transaction


def request(tx: Transaction, invoice: Json) -> None:
    intent = tx.create(
        "payment_intent",
        status="requires_payment_method",
        amount=invoice["amount_due"],
        amount_capturable=0,
        amount_received=0,
        currency=invoice["currency"],
        customer=invoice["customer"],
        capture_method="automatic",
        confirmation_method="automatic",
        metadata={},
        payment_method_types=["card"],
        _invoice=invoice["id"],
    )
    tx.emit("payment_intent.created", intent)
    payment = tx.create(
        "invoice_payment",
        status="open",
        invoice=invoice["id"],
        amount_requested=invoice["amount_due"],
        currency=invoice["currency"],
        is_default=True,
        payment={"type": "payment_intent", "payment_intent": intent["id"]},
        status_transitions={"canceled_at": None, "paid_at": None},
        _payment_intent=intent["id"],
    )
    invoice.update(_payment=payment["id"], _intent=intent["id"])


def intent_of(tx: Transaction, invoice: Json) -> Json | None:
    return tx.load("payment_intent", invoice["_intent"]) if "_intent" in invoice else None


def is_processing(tx: Transaction, invoice: Json) -> bool:
    intent = intent_of(tx, invoice)
    return intent is not None and intent["status"] == "processing"


def start_charge(tx: Transaction, invoice: Json, method: Json) -> Json:
    intent = tx.load("payment_intent", invoice["_intent"])
    charge = tx.create(
        "charge",
        status="pending",
        amount=invoice["amount_remaining"],
        amount_captured=0,
        amount_refunded=0,
        currency=invoice["currency"],
        customer=invoice["customer"],
        billing_details=method["billing_details"],
        captured=False,
        disputed=False,
        paid=False,
        refunded=False,
        metadata={},
        payment_intent=intent["id"],
        payment_method=method["id"],
        payment_method_details={"type": method["type"], method["type"]: method["_details"]},
    )
    intent.update(
        status="processing",
        amount=charge["amount"],
        latest_charge=charge["id"],
        last_payment_error=None,
        payment_method=method["id"],
        payment_method_types=[method["type"]],
    )
    return charge


def succeed(tx: Transaction, invoice: Json, charge: Json) -> None:
    intent = tx.load("payment_intent", invoice["_intent"])
    payment = tx.load("invoice_payment", invoice["_payment"])
    charge.update(status="succeeded", paid=True, captured=True, amount_captured=charge["amount"])
    intent.update(status="succeeded", amount_received=charge["amount"])
    payment.update(status="paid", amount_paid=charge["amount"])
    payment["status_transitions"]["paid_at"] = tx.now
    invoice["amount_paid"] = charge["amount"]
    tx.emit("charge.succeeded", charge)
    tx.emit("payment_intent.succeeded", intent)
    tx.emit("invoice_payment.paid", payment)


def fail(tx: Transaction, charge: Json, failure: Failure) -> None:
    intent = tx.load("payment_intent", charge["payment_intent"])
    charge.update(status="failed", failure_code=failure.code, failure_message=failure.message)
    error = {"type": "card_error", "charge": charge["id"], **failure._asdict()}
    intent.update(status="requires_payment_method", payment_method=None, last_payment_error=error)
    tx.emit("charge.failed", charge)
    tx.emit("payment_intent.payment_failed", intent)


def withdraw(tx: Transaction, invoice: Json) -> None:
    """Stop asking for money that has not arrived."""
    intent = intent_of(tx, invoice)
    if intent and intent["status"] != "succeeded":
        intent.update(status="canceled", canceled_at=tx.now)
        payment = tx.load("invoice_payment", invoice["_payment"])
        payment["status"] = "canceled"
        payment["status_transitions"]["canceled_at"] = tx.now
        tx.emit("payment_intent.canceled", intent)

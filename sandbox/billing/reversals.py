"""Refunds and disputes. Neither changes the invoice or the subscription."""

from typing import Any

from sandbox.billing import payments
from sandbox.errors import ApiError
from sandbox.kinds import DAY, Json
from sandbox.transaction import Transaction

TIME_TO_RESPOND = 10 * DAY


def charge_of(tx: Transaction, intent: Json | None) -> Json:
    if intent is None or intent["status"] != "succeeded":
        raise ApiError("No money was paid, so there is no successful charge to reverse.")
    return tx.load("charge", intent["latest_charge"])


def refund(tx: Transaction, charge: Json, amount: int | None, **fields: Any) -> Json:
    left = charge["amount_captured"] - charge["amount_refunded"]
    if charge["refunded"]:
        message = f"Charge {charge['id']} has already been refunded."
        raise ApiError(message, code="charge_already_refunded")
    if charge.get("_charged_back"):
        message = f"Charge {charge['id']} has been charged back; cannot issue a refund."
        raise ApiError(message, code="charge_disputed")
    amount = left if amount is None else amount
    if not 0 < amount <= left:
        message = f"A refund must be above 0, and at most the unrefunded amount ({left})."
        raise ApiError(message, param="amount")
    previous = {"amount_refunded": charge["amount_refunded"]}
    charge.update(amount_refunded=charge["amount_refunded"] + amount, refunded=amount == left)
    made = tx.build(
        "refund",
        status="succeeded",
        amount=amount,
        customer=charge["customer"],
        payment_method=charge["payment_method"],
        **_about(charge) | fields,
    )
    del made["livemode"]  # Stripe's refunds do not say.
    tx.add(made)
    tx.emit("charge.refunded", charge, previous_attributes=previous)
    return made


def dispute(tx: Transaction, charge: Json) -> Json:
    if charge["disputed"]:
        raise ApiError(f"Charge {charge['id']} is already disputed.")
    charge.update(disputed=True, _charged_back=True)
    made = tx.create(
        "dispute",
        status="needs_response",
        reason="fraudulent",
        amount=charge["amount"],
        balance_transactions=[],
        enhanced_eligibility_types=[],
        evidence={},
        evidence_details={"due_by": tx.now + TIME_TO_RESPOND, "has_evidence": False},
        is_charge_refundable=False,
        **_about(charge),
    )
    tx.emit("charge.dispute.funds_withdrawn", made)
    return made


def close_dispute(tx: Transaction, dispute: Json, won: bool) -> Json:
    if dispute["status"] in ("won", "lost"):
        raise ApiError("This dispute is already closed.")
    dispute.update(status="won" if won else "lost", is_charge_refundable=won)
    tx.emit("charge.dispute.closed", dispute)
    if won:
        tx.load("charge", dispute["charge"])["_charged_back"] = False
        tx.emit("charge.dispute.funds_reinstated", dispute)
    return dispute


def refund_invoice(tx: Transaction, invoice: Json, amount: int | None) -> Json:
    return refund(tx, charge_of(tx, payments.intent_of(tx, invoice)), amount)


def dispute_invoice(tx: Transaction, invoice: Json) -> Json:
    return dispute(tx, charge_of(tx, payments.intent_of(tx, invoice)))


def _about(charge: Json) -> Json:
    return {
        "charge": charge["id"],
        "payment_intent": charge["payment_intent"],
        "currency": charge["currency"],
        "metadata": {},
    }

"""Invoice payments, payment intents, charges, refunds and disputes."""

from sandbox.api import fields
from sandbox.api.lists import PAGING, page, readable
from sandbox.api.routing import retrievable, route
from sandbox.billing import reversals
from sandbox.kinds import Json
from sandbox.transaction import Transaction

retrievable("invoice_payments", "invoice_payment")
readable("payment_intents", "payment_intent", "customer")
readable("charges", "charge", "customer payment_intent")
readable("refunds", "refund", "charge payment_intent")
readable("disputes", "dispute", "charge payment_intent")


@route(
    "GET invoice_payments",
    "InvoicePaymentList",
    f"{PAGING} invoice status payment.type payment.payment_intent",
)
def list_invoice_payments(tx: Transaction, params: Json) -> Json:
    filters = fields.picked(params, "invoice status")
    payment = params.get("payment", {})
    filters |= fields.picked(payment, "type:payment.type payment_intent:_payment_intent")
    return page(tx, params, "invoice_payments", "invoice_payment", **filters)


@route("POST refunds", "RefundCreate", "amount charge metadata payment_intent reason")
def refund(tx: Transaction, params: Json) -> Json:
    if "charge" in params:
        charge = tx.get("charge", params["charge"], "charge")
    else:
        id = fields.required(params, "payment_intent")
        charge = reversals.charge_of(tx, tx.get("payment_intent", id, "payment_intent"))
    return reversals.refund(
        tx,
        tx.follow(charge),
        params.get("amount"),
        reason=params.get("reason"),
        metadata=fields.metadata(params),
    )


@route("POST disputes/{dispute}/close", "DisputeClose")
def concede(tx: Transaction, params: Json, dispute: Json) -> Json:
    return reversals.close_dispute(tx, dispute, won=False)

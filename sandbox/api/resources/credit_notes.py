"""Credit notes: what is still owed comes down first, and any more goes back to the customer."""

from sandbox.api import fields
from sandbox.api.lists import readable
from sandbox.api.routing import route
from sandbox.billing import collection, customers, payments, reversals
from sandbox.errors import ApiError
from sandbox.kinds import Json, listing
from sandbox.transaction import Transaction

PLAIN = "memo out_of_band_amount reason"
WAYS_BACK = "credit_amount out_of_band_amount refund_amount"

readable("credit_notes", "credit_note", "customer invoice")


@route(
    "POST credit_notes",
    "CreditNoteCreate",
    f"{PLAIN} {WAYS_BACK} amount email_type invoice metadata",
)
def create(tx: Transaction, params: Json) -> Json:
    invoice = tx.follow(tx.get("invoice", params["invoice"], "invoice"))
    before, after = _split(tx, params, invoice)
    id, amount = tx.new_id("cn"), before + after
    count = len(tx.find("credit_note", invoice=invoice["id"])) + 1
    note = tx.build(
        "credit_note",
        id=id,
        status="issued",
        type="mixed" if before and after else "pre_payment" if before else "post_payment",
        number=f"{invoice['number']}-CN-{count:02}",
        invoice=invoice["id"],
        customer=invoice["customer"],
        currency=invoice["currency"],
        amount=amount,
        subtotal=amount,
        total=amount,
        pre_payment_amount=before,
        post_payment_amount=after,
        amount_shipping=0,
        discount_amount=0,
        discount_amounts=[],
        pretax_credit_amounts=[],
        effective_at=tx.now,
        lines=listing([], f"/v1/credit_notes/{id}/lines"),
        metadata={},
        refunds=[],
    )
    _give_back(tx, params, note, invoice)
    tx.add(fields.assign(note, params, PLAIN))
    invoice["post_payment_credit_notes_amount"] += after
    _lower_what_is_owed(invoice, before)
    if before and not invoice["amount_remaining"]:
        collection.mark_paid(tx, invoice)
    return note


@route("POST credit_notes/{credit_note}/void", "CreditNoteVoidCreditNote")
def void(tx: Transaction, params: Json, note: Json) -> Json:
    invoice = tx.load("invoice", note["invoice"])
    if note["status"] == "void" or invoice["status"] != "open":
        raise ApiError("You can only void an issued credit note, while its invoice is open.")
    _lower_what_is_owed(invoice, -note["pre_payment_amount"])
    note.update(status="void", voided_at=tx.now)
    tx.emit("credit_note.voided", note)
    return note


def _split(tx: Transaction, params: Json, invoice: Json) -> tuple[int, int]:
    """How much of the note comes off what is owed, and how much is beyond that."""
    if invoice["status"] in ("draft", "void") or payments.is_processing(tx, invoice):
        raise ApiError("A credit note needs a final invoice, not void and with no payment pending.")
    credited = sum(invoice[f"{when}_payment_credit_notes_amount"] for when in ("pre", "post"))
    amount = fields.required(params, "amount")
    fields.within(amount, 1, invoice["total"] - credited, "amount")
    before = min(amount, invoice["amount_remaining"])
    ways = fields.picked(params, WAYS_BACK)
    if sum(fields.within(part, 0, amount, name) for name, part in ways.items()) != amount - before:
        raise ApiError(
            "The sum of refund_amount, credit_amount and out_of_band_amount must equal the credit"
            f" note's post-payment amount ({amount - before})."
        )
    return before, amount - before


def _give_back(tx: Transaction, params: Json, note: Json, invoice: Json) -> None:
    if amount := params.get("refund_amount"):
        refund = reversals.refund_invoice(tx, invoice, amount)
        note["refunds"] = [{"type": "refund", "refund": refund["id"], "amount_refunded": amount}]
    if amount := params.get("credit_amount"):
        customer = tx.load("customer", invoice["customer"])
        note["customer_balance_transaction"] = customers.move_balance(
            tx, customer, -amount, note["currency"], "credit_note", credit_note=note["id"]
        )["id"]


def _lower_what_is_owed(invoice: Json, amount: int) -> None:
    invoice["pre_payment_credit_notes_amount"] += amount
    invoice["amount_due"] -= amount
    invoice["amount_remaining"] -= amount

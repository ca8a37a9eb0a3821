"""Getting a final invoice paid: charging, retrying, giving up, voiding and writing off."""

from sandbox.billing import customers, discounts, endings, invoices, methods, payments, reversals
from sandbox.billing.cards import Failure
from sandbox.errors import ApiError, Declined
from sandbox.kinds import DAY, HOUR, Json
from sandbox.transaction import Transaction

RETRY_WAITS = (3 * DAY, 5 * DAY, 7 * DAY)
DEBIT_TAKES = 4 * DAY
LONGEST_DRAFT = 72 * HOUR
NO_METHOD = Failure("This customer has no default payment method.", "missing", None)


def end_draft(tx: Transaction, invoice: Json) -> None:
    """Stripe waits for an endpoint that is failing to take `invoice.created`."""
    sql = "SELECT 1 FROM deliveries WHERE event = ? AND tries > 0"
    failing = tx.db.execute(sql, (invoice["_created_event"],)).fetchone()
    if failing and tx.now < invoice["created"] + LONGEST_DRAFT:
        tx.schedule("end_draft", invoice["id"], tx.now + HOUR)
    else:
        issue(tx, invoice)


def finalise(tx: Transaction, invoice: Json) -> None:
    invoices.finalise(tx, invoice)
    if invoice["amount_due"]:
        payments.request(tx, invoice)
    else:
        mark_paid(tx, invoice)


def issue(tx: Transaction, invoice: Json) -> Failure | None:
    finalise(tx, invoice)
    return collect(tx, invoice) if invoice["status"] == "open" else None


def collect_at(tx: Transaction, invoice: Json, time: int) -> None:
    invoice["next_payment_attempt"] = time
    tx.schedule("collect", invoice["id"], time)


def collect(tx: Transaction, invoice: Json) -> Failure | None:
    """One of Stripe's own tries, with whichever method is the default by now."""
    invoice["attempt_count"] += 1
    return _charge(tx, invoice, methods.current(tx, _subscription(tx, invoice)), automatic=True)


def pay(tx: Transaction, invoice: Json, method: Json | None) -> Json:
    """A try that somebody asked for. It leaves the count and the dates of retries alone."""
    refuse_unless_payable(tx, invoice)
    method = method or methods.current(tx, _subscription(tx, invoice))
    invoice["attempt_count"] = invoice["attempt_count"] or 1
    if failure := _charge(tx, invoice, method, automatic=False):
        raise Declined(*failure)
    return invoice


def pay_with_card(tx: Transaction, invoice: Json, card: str) -> Json:
    """As on the hosted page, where paying does not change the default method."""
    return pay(tx, invoice, methods.create(tx, card, invoice["currency"]))


def can_be_paid(tx: Transaction, invoice: Json) -> bool:
    forgiven = invoice["status"] == "uncollectible" and tx.switches.uncollectible_can_be_paid
    return (invoice["status"] == "open" or forgiven) and not payments.is_processing(tx, invoice)


def refuse_unless_payable(tx: Transaction, invoice: Json) -> None:
    _refuse_while_processing(tx, invoice)
    if not can_be_paid(tx, invoice):
        raise ApiError(f"This invoice is {invoice['status']}, so it cannot be paid.")


def settle_debit(tx: Transaction, charge: Json) -> None:
    invoice = tx.load("invoice", tx.load("payment_intent", charge["payment_intent"])["_invoice"])
    failure = _settle(tx, invoice, charge, automatic=True)
    if checkout := invoice.pop("_checkout", None):
        session = tx.load("checkout.session", checkout)
        session["payment_status"] = "unpaid" if failure else "paid"
        tx.emit(f"checkout.session.async_payment_{'failed' if failure else 'succeeded'}", session)


def mark_paid(tx: Transaction, invoice: Json, out_of_band: bool = False) -> None:
    if out_of_band:
        left = invoice["amount_remaining"]
        invoice.update(amount_paid=left, amount_paid_off_stripe=left)
    invoice.update(amount_remaining=0, attempted=True)
    payments.withdraw(tx, invoice)
    _close(tx, invoice, "paid", "paid")
    tx.load("customer", invoice["customer"])["delinquent"] = False
    if not out_of_band:
        tx.emit("invoice.payment_succeeded", invoice)


def void(tx: Transaction, invoice: Json) -> Json:
    _refuse_while_processing(tx, invoice)
    if invoice["status"] not in ("open", "uncollectible"):
        raise ApiError(f"This invoice is {invoice['status']}. You can only void an unpaid one.")
    subscription = _subscription(tx, invoice)
    if used := invoice["starting_balance"] - invoice["ending_balance"]:
        customer, currency = tx.load("customer", invoice["customer"]), invoice["currency"]
        customers.move_balance(
            tx, customer, used, currency, "unapplied_from_invoice", invoice=invoice["id"]
        )
    if subscription["status"] == "incomplete":
        endings.end(tx, subscription, None, "incomplete_expired")
    if tx.switches.void_restores_discount and not subscription["ended_at"]:
        discounts.restore(tx, invoice, subscription)
    payments.withdraw(tx, invoice)
    _close(tx, invoice, "void", "voided")
    return invoice


def write_off(tx: Transaction, invoice: Json, reason: str = "user_forgiven") -> Json:
    _refuse_while_processing(tx, invoice)
    if invoice["status"] != "open":
        raise ApiError(f"This invoice is {invoice['status']}. You can only write off an open one.")
    invoice["status_details"] = {"uncollectible": {"reason": reason}}
    _close(tx, invoice, "uncollectible", "marked_uncollectible")
    return invoice


def _charge(tx: Transaction, invoice: Json, method: Json | None, automatic: bool) -> Failure | None:
    invoice["attempted"] = True
    if method is None:
        _failed(tx, invoice, automatic)
        return NO_METHOD
    charge = payments.start_charge(tx, invoice, method)
    if not methods.is_debit(method):
        return _settle(tx, invoice, charge, automatic)
    invoice["next_payment_attempt"] = None
    tx.unschedule(invoice["id"])
    tx.schedule("settle_debit", charge["id"], tx.now + DEBIT_TAKES)
    tx.emit("charge.pending", charge)
    tx.emit("payment_intent.processing", tx.load("payment_intent", charge["payment_intent"]))
    subscription = _subscription(tx, invoice)
    if subscription["status"] == "incomplete":
        subscription["status"] = "active"
    return None


def _settle(tx: Transaction, invoice: Json, charge: Json, automatic: bool) -> Failure | None:
    method = tx.load("payment_method", charge["payment_method"])
    if method["_failure"]:
        failure = Failure(*method["_failure"])
        payments.fail(tx, charge, failure)
        _failed(tx, invoice, automatic)
        if methods.is_debit(method) and invoice["billing_reason"] == "subscription_create":
            void(tx, invoice)
        return failure
    payments.succeed(tx, invoice, charge)
    mark_paid(tx, invoice)
    if method["_gets_disputed"]:
        reversals.dispute(tx, charge)
    return None


def _failed(tx: Transaction, invoice: Json, automatic: bool) -> None:
    subscription = _subscription(tx, invoice)
    chased = invoice["auto_advance"] and invoice["billing_reason"] != "subscription_create"
    waits = RETRY_WAITS[invoice["attempt_count"] - 1 :]
    if chased and automatic:
        invoice["next_payment_attempt"] = None
        tx.load("customer", invoice["customer"])["delinquent"] = True
        if subscription["status"] == "active" and subscription["latest_invoice"] == invoice["id"]:
            subscription["status"] = "past_due"
        if waits:
            collect_at(tx, invoice, tx.now + waits[0])
    tx.emit("invoice.payment_failed", invoice)
    if chased and automatic and not waits:
        if not subscription["ended_at"]:
            endings.end(tx, subscription, "payment_failed")
        if tx.switches.last_failure_writes_off:
            write_off(tx, invoice, "max_payment_attempts")


def _close(tx: Transaction, invoice: Json, status: str, change: str) -> None:
    invoice["status"] = status
    invoice["status_transitions"][f"{change}_at"] = tx.now
    endings.stop_collecting(tx, invoice)
    subscription = _subscription(tx, invoice)
    waiting = subscription["status"] in ("incomplete", "past_due")
    if waiting and subscription["latest_invoice"] == invoice["id"]:
        subscription["status"] = "active"
    tx.emit(f"invoice.{change}", invoice)


def _refuse_while_processing(tx: Transaction, invoice: Json) -> None:
    if payments.is_processing(tx, invoice):
        raise ApiError(
            "Invoices with pending payments waiting to clear cannot be paid, voided, or marked"
            " uncollectible."
        )


def _subscription(tx: Transaction, invoice: Json) -> Json:
    return tx.load("subscription", invoice["_subscription"])

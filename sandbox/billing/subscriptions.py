"""Starting a subscription, and taking it from one period to the next."""

from typing import Any

from sandbox.billing import collection, customers, endings, invoices, money, prices
from sandbox.billing.invoices import item_of
from sandbox.kinds import HOUR, Json, listing, public
from sandbox.transaction import Transaction

DRAFT_LASTS = HOUR
TIME_FOR_FIRST_PAYMENT = 23 * HOUR


def build(
    tx: Transaction, customer: Json, price: Json, quantity: int, currency: str, **fields: Any
) -> Json:
    """A subscription that does not exist until `start`."""
    prices.option(price, currency)
    id = tx.new_id("sub")
    item = {
        "id": tx.new_id("si"),
        "object": "subscription_item",
        "created": tx.now,
        "subscription": id,
        "price": public(price),
        "quantity": quantity,
        "discounts": [],
        "metadata": {},
    }
    defaults = tx.build(
        "subscription",
        id=id,
        status="incomplete",
        customer=customer["id"],
        currency=currency,
        start_date=tx.now,
        items=listing([item], f"/v1/subscription_items?subscription={id}"),
        automatic_tax={"enabled": False},
        managed_payments={"enabled": False},
        billing_mode={"type": "flexible"},
        billing_schedules=[],
        collection_method="charge_automatically",
        cancel_at=None,
        cancel_at_period_end=False,
        canceled_at=None,
        cancellation_details=dict.fromkeys(("comment", "feedback", "reason")),
        ended_at=None,
        default_payment_method=None,
        discounts=[],
        invoice_settings={"issuer": {"type": "self"}},
        metadata={},
        test_clock=customer["test_clock"],
        trial_end=None,
    )
    return defaults | fields


def start(tx: Transaction, subscription: Json) -> Json:
    """Add the subscription and give its first invoice, which is final but not yet charged."""
    customers.use_currency(tx.load("customer", subscription["customer"]), subscription["currency"])
    trial_end = subscription["trial_end"]
    if trial_end:
        subscription.update(
            status="trialing", trial_start=tx.now, billing_cycle_anchor=trial_end, _periods=0
        )
        item_of(subscription).update(current_period_start=tx.now, current_period_end=trial_end)
        endings.set_timer(tx, subscription)
    else:
        anchor_now(tx, subscription)
    tx.add(subscription)
    line = invoices.line(tx, subscription, 0) if trial_end else period_line(tx, subscription)
    takes_discounts = not trial_end or tx.switches.trial_invoice_takes_discount
    invoice = invoices.draft(
        tx, subscription, "subscription_create", [line], takes_discounts=takes_discounts
    )
    collection.finalise(tx, invoice)
    if invoice["status"] == "open":
        tx.schedule("give_up", invoice["id"], tx.now + TIME_FOR_FIRST_PAYMENT)
    return invoice


def anchor_now(tx: Transaction, subscription: Json) -> None:
    subscription.update(billing_cycle_anchor=tx.now, _periods=0)
    _next_period(tx, subscription)


def period_line(tx: Transaction, subscription: Json) -> Json:
    return invoices.line(tx, subscription, invoices.list_amount(tx, subscription))


def end_period(tx: Transaction, subscription: Json) -> None:
    if subscription["cancel_at"] and subscription["cancel_at"] <= tx.now:
        endings.end(tx, subscription)
    else:
        renew(tx, subscription)


def renew(tx: Transaction, subscription: Json) -> Json:
    since = item_of(subscription)["current_period_start"]
    _next_period(tx, subscription)
    if subscription["status"] == "trialing":
        subscription["status"] = "active"
    lines = [period_line(tx, subscription)]
    return invoices.draft(
        tx, subscription, "subscription_cycle", lines, since=since, final_at=tx.now + DRAFT_LASTS
    )


def _next_period(tx: Transaction, subscription: Json) -> None:
    # Counting from the anchor brings the 31st back after a short month.
    item = item_of(subscription)
    every = item["price"]["recurring"]
    subscription["_periods"] += 1
    intervals = subscription["_periods"] * every["interval_count"]
    end = money.after(subscription["billing_cycle_anchor"], every["interval"], intervals)
    item.update(current_period_start=tx.now, current_period_end=end)
    if subscription["cancel_at_period_end"]:
        subscription["cancel_at"] = end
    endings.set_timer(tx, subscription)

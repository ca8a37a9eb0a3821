"""How a subscription ends, now or on a date."""

from sandbox.billing import discounts
from sandbox.billing.invoices import item_of
from sandbox.errors import ApiError
from sandbox.kinds import Json
from sandbox.transaction import Transaction


def refuse_if_ended(subscription: Json) -> None:
    if subscription["ended_at"]:
        raise ApiError(
            "A canceled subscription can only update its cancellation_details and metadata."
        )


def set_timer(tx: Transaction, subscription: Json) -> None:
    period_end = item_of(subscription)["current_period_end"]
    due = min(period_end, subscription["cancel_at"] or period_end)
    tx.schedule("end_period", subscription["id"], due)


def plan(tx: Transaction, subscription: Json, at: int | None, at_period_end: bool = False) -> None:
    """End it at a time to come or, with None, let it run on."""
    refuse_if_ended(subscription)
    subscription.update(
        cancel_at=at, cancel_at_period_end=at_period_end, canceled_at=tx.now if at else None
    )
    subscription["cancellation_details"]["reason"] = "cancellation_requested" if at else None
    set_timer(tx, subscription)


def end(
    tx: Transaction,
    subscription: Json,
    reason: str | None = "cancellation_requested",
    status: str = "canceled",
) -> Json:
    """End it now. What is unpaid stays as it is, draft or open, and is no longer collected."""
    refuse_if_ended(subscription)
    on_its_date = subscription["cancel_at"] == tx.now
    subscription.update(
        status=status,
        ended_at=tx.now,
        canceled_at=subscription["canceled_at"] if on_its_date else tx.now,
    )
    if not on_its_date:
        subscription.update(cancel_at=None, cancel_at_period_end=False)
    subscription["cancellation_details"]["reason"] = reason
    tx.unschedule(subscription["id"])
    for invoice in tx.find("invoice", _subscription=subscription["id"]):
        if invoice["status"] in ("draft", "open"):
            stop_collecting(tx, invoice)
    if not tx.switches.ended_subscription_lists_discounts:
        discounts.replace(tx, subscription, [])
    change = "deleted" if status == "canceled" else "updated"
    tx.emit(f"customer.subscription.{change}", subscription)
    return subscription


def stop_collecting(tx: Transaction, invoice: Json) -> None:
    invoice.update(auto_advance=False, automatically_finalizes_at=None, next_payment_attempt=None)
    tx.unschedule(invoice["id"])

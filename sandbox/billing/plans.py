"""Changing what a running subscription buys, and the prorations that follow."""

from sandbox.billing import collection, endings, invoices, money, payments, prices, subscriptions
from sandbox.billing.invoices import item_of
from sandbox.errors import ApiError, not_modelled
from sandbox.kinds import Json, public
from sandbox.transaction import Transaction


def change(
    tx: Transaction, subscription: Json, wanted: Json, proration: str, new_period: bool
) -> None:
    """Move the item to the `price` and `quantity` that are wanted."""
    _refuse_unless_running(subscription)
    item = item_of(subscription)
    price = tx.load("price", item["price"]["id"])
    if wanted.get("price", price["id"]) != price["id"]:
        price = prices.for_sale(tx, wanted["price"], "items[0][price]")
    quantity = wanted.get("quantity", item["quantity"])
    new_period = new_period or price["recurring"] != item["price"]["recurring"]
    if not new_period and (price["id"], quantity) == (item["price"]["id"], item["quantity"]):
        return

    latest = _latest_issued(tx, subscription)
    if latest["status"] == "open" and not payments.is_processing(tx, latest):
        collection.void(tx, latest)
    # Time that was never paid for earns no credit, and the new plan is billed from today.
    unpaid = latest["status"] == "void"
    prorate = proration != "none" and not unpaid
    lines = [_unused(tx, subscription)] if prorate else []
    item.update(price=public(price), quantity=quantity)
    cost = invoices.list_amount(tx, subscription)

    if new_period or unpaid:
        subscriptions.anchor_now(tx, subscription)
        _bill(tx, subscription, [*lines, subscriptions.period_line(tx, subscription)])
    elif prorate:
        lines.append(_remaining(tx, subscription, _rest_of(tx, subscription, cost)))
        subscription["_period_cost"] = cost
        if proration == "always_invoice":
            _bill(tx, subscription, lines)
        else:
            subscription.setdefault("_waiting_lines", []).extend(lines)


def switch(tx: Transaction, subscription: Json, price: str | None) -> Json:
    change(tx, subscription, {"price": price} if price else {}, "always_invoice", new_period=True)
    return subscription


def adjust(tx: Transaction, subscription: Json, amount: int) -> Json:
    _refuse_unless_running(subscription)
    _latest_issued(tx, subscription)
    credit = _unused(tx, subscription)
    debit = _remaining(tx, subscription, amount - credit["amount"])
    return _bill(tx, subscription, [credit, debit])


def _refuse_unless_running(subscription: Json) -> None:
    endings.refuse_if_ended(subscription)
    if subscription["status"] == "incomplete":
        raise ApiError("A subscription cannot change plan until its first invoice is paid.")
    if subscription["status"] == "trialing":
        raise not_modelled("a plan change during a trial")


def _latest_issued(tx: Transaction, subscription: Json) -> Json:
    """A draft goes out first, so that it and the next invoice never hold one discount."""
    latest = tx.load("invoice", subscription["latest_invoice"])
    if latest["status"] == "draft":
        collection.issue(tx, latest)
    return latest


def _bill(tx: Transaction, subscription: Json, lines: list[Json]) -> Json:
    ordinary = any(line["discountable"] for line in lines)
    takes_discounts = ordinary or tx.switches.proration_invoice_takes_discount
    invoice = invoices.draft(
        tx, subscription, "subscription_update", lines, takes_discounts=takes_discounts
    )
    collection.issue(tx, invoice)
    return invoice


def _unused(tx: Transaction, subscription: Json) -> Json:
    credit = _rest_of(tx, subscription, subscription["_period_cost"])
    return invoices.line(tx, subscription, -credit, "Unused time on")


def _remaining(tx: Transaction, subscription: Json, amount: int) -> Json:
    return invoices.line(tx, subscription, amount, "Remaining time on")


def _rest_of(tx: Transaction, subscription: Json, amount: int) -> int:
    item = item_of(subscription)
    start, end = item["current_period_start"], item["current_period_end"]
    return money.share(amount, max(0, end - tx.now), end - start)

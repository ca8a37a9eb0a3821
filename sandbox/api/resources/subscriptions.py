"""Subscriptions."""

from sandbox.api import fields
from sandbox.api.lists import PAGING, off_test_clocks, page
from sandbox.api.routing import retrievable, route
from sandbox.api.views import stub
from sandbox.billing import (
    collection,
    customers,
    discounts,
    endings,
    invoices,
    methods,
    plans,
    prices,
    subscriptions,
)
from sandbox.billing.invoices import item_of
from sandbox.errors import ApiError, no_such, not_modelled
from sandbox.kinds import DAY, Json
from sandbox.transaction import Transaction

SHARED = """
    cancel_at cancel_at_period_end default_payment_method description discounts metadata
    items.price items.quantity off_session proration_behavior
"""
AFTER_THE_END = {"cancellation_details", "expand", "metadata"}
WHILE_INCOMPLETE = {"default_payment_method", "expand", "metadata"}
NOT_CANCELED = "active incomplete incomplete_expired past_due paused trialing unpaid"
STATUSES = {None: NOT_CANCELED, "ended": "canceled incomplete_expired"}

retrievable("subscriptions", "subscription")


@route("GET subscriptions", "SubscriptionList", f"{PAGING} customer price status test_clock")
def list_subscriptions(tx: Transaction, params: Json) -> Json:
    filters = fields.picked(params, "customer test_clock price:items.data[0].price.id")
    if (status := params.get("status")) != "all":
        filters["status"] = (STATUSES.get(status) or params["status"]).split()
    return page(tx, params, "subscriptions", "subscription", **off_test_clocks(filters))


@route(
    "POST subscriptions",
    "SubscriptionCreate",
    f"{SHARED} automatic_tax.enabled currency customer payment_behavior trial_period_days",
)
def create(tx: Transaction, params: Json) -> Json:
    customer = tx.follow(tx.get("customer", fields.required(params, "customer"), "customer"))
    item = prices.only_item(fields.required(params, "items"), "items")
    price = prices.for_sale(tx, fields.required(item, "price"), "items[0][price]")
    currency = fields.currency(params.get("currency") or price["currency"])
    customers.refuse_second_currency(tx, customer, currency)
    subscription = subscriptions.build(tx, customer, price, fields.quantity(item), currency)
    fields.assign(subscription, params, "automatic_tax description")
    _set_method(tx, params, subscription)
    subscription["discounts"] = discounts.resolve(
        tx, params.get("discounts") or [], subscription, []
    )
    if days := fields.trial_days(params):
        subscription["trial_end"] = tx.now + days * DAY
    invoice = subscriptions.start(tx, subscription)
    _set_ending(tx, params, subscription)

    behavior = params.get("payment_behavior")
    if invoice["status"] == "open" and behavior != "default_incomplete":
        if not methods.current(tx, subscription):
            message = "This customer has no attached payment source or default payment method."
            raise ApiError(message, code="resource_missing")
        failure = collection.collect(tx, invoice)
        if failure and behavior == "error_if_incomplete":
            raise ApiError(failure.message, status=402, type="card_error", code=failure.code)
    return subscription


@route(
    "POST subscriptions/{subscription}",
    "SubscriptionUpdate",
    f"{SHARED} billing_cycle_anchor cancellation_details items.id",
)
def update(tx: Transaction, params: Json, subscription: Json) -> Json:
    if params.keys() - AFTER_THE_END:
        endings.refuse_if_ended(subscription)
    if subscription["status"] == "incomplete" and params.keys() - WHILE_INCOMPLETE:
        raise ApiError(
            "An incomplete subscription can only update its metadata and payment method."
        )
    fields.assign(subscription, params, "description")
    _set_reasons(params, subscription)
    _set_method(tx, params, subscription)
    _set_ending(tx, params, subscription)
    if "discounts" in params:
        _set_discounts(tx, params["discounts"] or [], subscription)
    invoices.follow_subscription(tx, subscription, new_discounts="discounts" in params)
    new_period = params.get("billing_cycle_anchor") == {"type": "now"}
    if "items" in params or new_period:
        proration = params.get("proration_behavior", "create_prorations")
        plans.change(tx, subscription, _wanted_item(params, subscription), proration, new_period)
    return subscription


@route(
    "DELETE subscriptions/{subscription}",
    "SubscriptionCancel",
    "cancellation_details invoice_now prorate",
)
def cancel(tx: Transaction, params: Json, subscription: Json) -> Json:
    if params.get("invoice_now") or params.get("prorate"):
        raise not_modelled("a final invoice or proration on cancelling")
    if subscription["ended_at"]:
        raise no_such("subscription", subscription["id"])
    _set_reasons(params, subscription)
    if subscription["status"] == "incomplete":
        collection.void(tx, tx.load("invoice", subscription["latest_invoice"]))
        return subscription
    return endings.end(tx, subscription)


@route("DELETE subscriptions/{subscription}/discount", "SubscriptionDeleteDiscount")
def delete_discount(tx: Transaction, params: Json, subscription: Json) -> Json:
    if not subscription["discounts"]:
        raise no_such("discount on subscription", subscription["id"])
    discount = tx.load("discount", subscription["discounts"][0])
    update(tx, {"discounts": ""}, subscription)
    return stub(discount)


def _set_discounts(tx: Transaction, entries: list[Json], subscription: Json) -> None:
    adds = any("discount" not in entry for entry in entries)
    managed = subscription["managed_payments"]["enabled"]
    if adds and managed and not tx.switches.managed_subscription_takes_coupons:
        message = "You cannot add a discount to a Managed Payments subscription."
        raise ApiError(message, param="discounts")
    ids = discounts.resolve(tx, entries, subscription, subscription["discounts"])
    discounts.replace(tx, subscription, ids)


def _set_method(tx: Transaction, params: Json, subscription: Json) -> None:
    name = "default_payment_method"
    if name not in params:
        return
    if subscription["managed_payments"]["enabled"]:
        raise ApiError(f"You cannot set `{name}` under Managed Payments.", param=name)
    subscription[name] = methods.owned(tx, params[name], subscription["customer"], name)["id"]


def _set_reasons(params: Json, subscription: Json) -> None:
    details = params.get("cancellation_details", {})
    subscription["cancellation_details"] |= fields.picked(details, "comment feedback")


def _set_ending(tx: Transaction, params: Json, subscription: Json) -> None:
    period_end = item_of(subscription)["current_period_end"]
    if "cancel_at" in params and "cancel_at_period_end" in params:
        raise ApiError("You may only specify one of cancel_at and cancel_at_period_end.")
    if "cancel_at" in params:
        at = params["cancel_at"] or None
        if isinstance(at, int) and at <= tx.now:
            raise ApiError("`cancel_at` must be in the future.", param="cancel_at")
        endings.plan(tx, subscription, period_end if isinstance(at, str) else at)
    elif params.get("cancel_at_period_end"):
        endings.plan(tx, subscription, period_end, at_period_end=True)
    elif "cancel_at_period_end" in params and subscription["cancel_at_period_end"]:
        endings.plan(tx, subscription, None)


def _wanted_item(params: Json, subscription: Json) -> Json:
    if "items" not in params:
        return {}
    item = prices.only_item(params["items"], "items")
    if "id" not in item:
        raise not_modelled("adding a second item", "items")
    if item["id"] != item_of(subscription)["id"]:
        raise no_such("subscription item", item["id"], "items[0][id]")
    fields.quantity(item)
    return item

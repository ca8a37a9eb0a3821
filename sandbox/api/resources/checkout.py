"""Checkout Sessions, in subscription mode."""

from sandbox.api import fields
from sandbox.api.lists import readable
from sandbox.api.routing import route
from sandbox.api.views import line_items
from sandbox.billing import checkout, customers, money, prices
from sandbox.errors import ApiError, missing, not_modelled
from sandbox.kinds import DAY, HOUR, Json, listing
from sandbox.transaction import Transaction

PLAIN = """
    adaptive_pricing allow_promotion_codes allowed_payment_method_types automatic_tax
    billing_address_collection cancel_url client_reference_id custom_text customer customer_email
    excluded_payment_method_types locale mode payment_method_collection submit_type success_url
    tax_id_collection ui_mode
"""
MODELLED = f"""
    {PLAIN} currency customer_update discounts expires_at line_items.price line_items.quantity
    managed_payments metadata subscription_data.description subscription_data.metadata
    subscription_data.trial_period_days
"""
NOT_WITH_MANAGED_PAYMENTS = """
    adaptive_pricing allowed_payment_method_types automatic_tax customer_update
    excluded_payment_method_types tax_id_collection
"""
# What Adaptive Pricing adds to a converted price.
CONVERSION_FEE_PERCENT = 4

readable("checkout/sessions", "checkout.session", "customer status subscription")


@route("POST checkout/sessions", "checkout.SessionCreate", MODELLED)
def create(tx: Transaction, params: Json) -> Json:
    _check(params)
    item = prices.only_item(fields.required(params, "line_items"), "line_items")
    if "quantity" not in item:
        raise missing("line_items[0][quantity]")
    price = prices.for_sale(tx, fields.required(item, "price"), "line_items[0][price]")
    data = params.get("subscription_data", {})
    id = tx.new_id("cs_test")
    session = tx.build(
        "checkout.session",
        id=id,
        status="open",
        payment_status="unpaid",
        url=f"/checkout/{id}",
        expires_at=_expiry(tx, params),
        currency=fields.currency(params.get("currency") or price["currency"]),
        allow_promotion_codes=None,
        automatic_tax={"enabled": False},
        managed_payments={"enabled": tx.switches.managed_payments_on_by_default}
        | params.get("managed_payments", {}),
        custom_fields=[],
        custom_text={},
        customer=None,
        customer_email=None,
        discounts=[],
        metadata={},
        payment_method_collection="always",
        payment_method_types=["card", "link"],
        shipping_options=[],
        ui_mode="hosted_page",
        _coupon=None,
        _price=price["id"],
        _quantity=fields.quantity(item),
        _trial_days=fields.trial_days(data),
        _subscription_data=fields.assign({"metadata": {}}, data, "description"),
    )
    fields.assign(session, params, PLAIN)
    if session["managed_payments"]["enabled"]:
        _manage(tx, params, session, price)
    if session["customer"]:
        customer = tx.get("customer", session["customer"], "customer")
        customers.refuse_second_currency(tx, customer, session["currency"])
    for entry in params.get("discounts", []):
        checkout.apply(tx, session, entry)
    checkout.add_up(tx, session)
    _present(params, session, price)
    tx.schedule("expire_checkout", id, session["expires_at"], on_test_clock=False)
    return tx.add(session)


@route("POST checkout/sessions/{checkout.session}", "checkout.SessionUpdate", "metadata")
def update(tx: Transaction, params: Json, session: Json) -> Json:
    return fields.assign(session, params)


@route("POST checkout/sessions/{checkout.session}/expire", "checkout.SessionExpire")
def expire(tx: Transaction, params: Json, session: Json) -> Json:
    return checkout.expire(tx, session)


@route(
    "GET checkout/sessions/{checkout.session}/line_items", "checkout.SessionLineItemList", "limit"
)
def list_line_items(tx: Transaction, params: Json, session: Json) -> Json:
    return listing(line_items(tx, session), f"/v1/checkout/sessions/{session['id']}/line_items")


def _check(params: Json) -> None:
    if fields.required(params, "mode") != "subscription":
        raise not_modelled(f"a checkout in {params['mode']} mode", "mode")
    if params.get("ui_mode", "hosted_page") != "hosted_page":
        raise not_modelled("a checkout without a hosted page", "ui_mode")
    fields.required(params, "success_url")
    fields.check_urls(params, "success_url cancel_url")
    fields.at_most(params.get("client_reference_id", ""), 200, "client_reference_id")
    for one, other in (("allow_promotion_codes", "discounts"), ("customer", "customer_email")):
        if one in params and other in params:
            raise ApiError(f"You may only specify one of these parameters: {one}, {other}.")
    if len(params.get("discounts", [])) > 1:
        raise ApiError("A Checkout Session takes at most one discount.", param="discounts")


def _expiry(tx: Transaction, params: Json) -> int:
    expires_at: int = params.get("expires_at", tx.now + DAY)
    if not tx.now + HOUR // 2 <= expires_at <= tx.now + DAY:
        message = "`expires_at` must be from 30 minutes to 24 hours after the session is created."
        raise ApiError(message, param="expires_at")
    return expires_at


def _manage(tx: Transaction, params: Json, session: Json, price: Json) -> None:
    for name in fields.picked(params, NOT_WITH_MANAGED_PAYMENTS):
        raise ApiError(f"You cannot pass `{name}` when Managed Payments is enabled.", param=name)
    if not tx.load("product", price["product"])["tax_code"]:
        raise ApiError("Managed Payments needs an eligible tax code on the product.")
    session["adaptive_pricing"] = {"enabled": True}
    if not tx.switches.managed_checkout_keeps_currency:
        session["currency"] = price["currency"]


def _present(params: Json, session: Json, price: Json) -> None:
    """Say what the buyer pays, if Stripe converts. The authored amounts give the pretend rate."""
    wanted = (params.get("currency") or session["currency"]).lower()
    if wanted != session["currency"]:
        theirs = prices.option(price, wanted)["unit_amount"] * (100 + CONVERSION_FEE_PERCENT)
        amount = money.share(session["amount_total"], theirs, price["unit_amount"] * 100 or 1)
        session["presentment_details"] = {
            "presentment_amount": amount,
            "presentment_currency": wanted,
        }

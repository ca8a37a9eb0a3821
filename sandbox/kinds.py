"""The kinds of object that the sandbox holds.

An object is a dict in the API's shape. Its keys that start with an underscore never leave.
"""

from typing import Any, NamedTuple

Json = dict[str, Any]

API_VERSION = "2026-12-16.endive"
HOUR = 3600
DAY = 24 * HOUR
EVENTS_LAST = 30 * DAY


class Kind(NamedTuple):
    prefix: str
    sdk_class: str
    # The two fields besides `customer` by which objects of this kind are found quickly.
    parent: str = ""
    tag: str = ""
    # What its `.created` and `.updated` events are named after, if it has them.
    events: str = ""


KINDS = {
    "billing_portal.configuration": Kind("bpc", "billing_portal.Configuration"),
    "billing_portal.session": Kind("bps", "billing_portal.Session"),
    "charge": Kind("ch", "Charge", "payment_intent"),
    "checkout.session": Kind("cs_test", "checkout.Session", "subscription"),
    "coupon": Kind("co", "Coupon", events="coupon"),
    "credit_note": Kind("cn", "CreditNote", "invoice", events="credit_note"),
    "customer": Kind("cus", "Customer", "test_clock", "email", events="customer"),
    "customer_balance_transaction": Kind("cbtxn", "CustomerBalanceTransaction"),
    "discount": Kind("di", "Discount", events="customer.discount"),
    "dispute": Kind("du", "Dispute", "payment_intent", "charge", events="charge.dispute"),
    "event": Kind("evt", "Event", tag="type"),
    "invoice": Kind("in", "Invoice", "_subscription", events="invoice"),
    "invoice_payment": Kind("inpay", "InvoicePayment", "invoice", "_payment_intent"),
    "payment_intent": Kind("pi", "PaymentIntent"),
    "payment_method": Kind("pm", "PaymentMethod"),
    "price": Kind("price", "Price", "product", "lookup_key", events="price"),
    "product": Kind("prod", "Product", events="product"),
    "promotion_code": Kind("promo", "PromotionCode", "_coupon", "_code", events="promotion_code"),
    "refund": Kind("re", "Refund", "payment_intent", "charge", events="refund"),
    "subscription": Kind("sub", "Subscription", events="customer.subscription"),
    "test_helpers.test_clock": Kind("clock", "test_helpers.TestClock"),
    "webhook_endpoint": Kind("we", "WebhookEndpoint"),
}


def public(obj: Json) -> Json:
    return {name: value for name, value in obj.items() if name[0] != "_"}


def listing(data: list[Json], url: str, has_more: bool = False) -> Json:
    return {"object": "list", "data": data, "has_more": has_more, "url": url}

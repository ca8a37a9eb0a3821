"""What each page shows, and what its forms do."""

from sandbox.billing import checkout, collection, customers, endings, invoices, methods, payments
from sandbox.billing import portal as self_service
from sandbox.errors import ApiError
from sandbox.kinds import HOUR, Json
from sandbox.transaction import Transaction

PORTAL_LASTS = HOUR
FEATURE_FOR = {
    "cancel": "subscription_cancel",
    "resume": "subscription_cancel",
    "card": "payment_method_update",
}


def show_checkout(tx: Transaction, session: Json) -> Json:
    price = tx.load("price", session["_price"])
    customer = tx.load("customer", session["customer"]) if session["customer"] else {}
    return {
        "session": session,
        "price": price,
        "product": tx.load("product", price["product"]),
        "email": customer.get("email") or session["customer_email"],
        "is_open": checkout.is_open(tx, session),
        "needs_method": checkout.needs_method(session),
        "success_url": _success_url(session),
    }


def submit_checkout(tx: Transaction, session: Json, form: dict[str, str]) -> str:
    # A second click on the button ends where the first did.
    if session["status"] != "complete":
        checkout.pay(tx, session, form.get("card", ""), form.get("promotion_code", ""))
    return _success_url(session)


def show_invoice(tx: Transaction, invoice: Json) -> Json:
    if invoice["status"] == "draft":
        raise ApiError("This invoice is not ready yet.", status=404)
    return {
        "invoice": invoice,
        "discounts": [
            (tx.load("discount", each["discount"])["_coupon"], each["amount"])
            for each in invoice["total_discount_amounts"]
        ],
        "can_be_paid": collection.can_be_paid(tx, invoice),
        "is_processing": payments.is_processing(tx, invoice),
    }


def submit_invoice(tx: Transaction, invoice: Json, form: dict[str, str]) -> str:
    collection.pay_with_card(tx, invoice, form.get("card", ""))
    return f"{tx.base}/invoice/{invoice['id']}"


def show_portal(tx: Transaction, session: Json) -> Json:
    customer, features = _open_portal(tx, session)
    live = customers.live_subscriptions(tx, customer)
    default = customer["invoice_settings"]["default_payment_method"]
    issued = tx.find("invoice", customer=customer["id"])
    return {
        "session": session,
        "customer": customer,
        "features": features,
        "plans": [_plan(tx, subscription) for subscription in live],
        "method": methods.current(tx, live[0]) if live else tx.peek("payment_method", default),
        "invoices": [invoice for invoice in reversed(issued) if invoice["status"] != "draft"],
    }


def submit_portal(tx: Transaction, session: Json, form: dict[str, str]) -> str:
    customer, features = _open_portal(tx, session)
    action = form.get("action", "card")
    if action not in FEATURE_FOR or not features[FEATURE_FOR[action]]["enabled"]:
        raise ApiError("This portal does not offer that.")
    if action == "card":
        self_service.change_card(tx, customer, form.get("card", ""))
    else:
        live = {each["id"]: each for each in customers.live_subscriptions(tx, customer)}
        if not (subscription := live.get(form.get("subscription"))):
            raise ApiError("That subscription has ended, or is not yours.")
        if action == "resume":
            self_service.resume(tx, subscription)
        elif features["subscription_cancel"]["mode"] == "immediately":
            endings.end(tx, subscription)
        else:
            self_service.cancel(tx, subscription)
    return f"{tx.base}{session['url']}"


def _success_url(session: Json) -> str:
    return str(session["success_url"].replace("{CHECKOUT_SESSION_ID}", session["id"]))


def _open_portal(tx: Transaction, session: Json) -> tuple[Json, Json]:
    if tx.account_time > session["created"] + PORTAL_LASTS:
        raise ApiError("This link has expired. Go back and open billing again.", status=410)
    configuration = tx.load("billing_portal.configuration", session["configuration"])
    return tx.get("customer", session["customer"]), configuration["features"]


def _plan(tx: Transaction, subscription: Json) -> Json:
    item = invoices.item_of(subscription)
    return {
        "subscription": subscription,
        "item": item,
        "name": tx.load("product", item["price"]["product"])["name"],
        "amount": invoices.list_amount(tx, subscription),
    }

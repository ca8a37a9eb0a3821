"""Customers, their balance and their saved payment methods."""

from sandbox.api import fields
from sandbox.api.lists import PAGING, off_test_clocks, page
from sandbox.api.routing import retrievable, route
from sandbox.api.views import stub
from sandbox.billing import cards, checkout, customers, discounts, endings, methods, portal
from sandbox.errors import ApiError, missing, no_such, not_modelled
from sandbox.kinds import Json
from sandbox.transaction import Transaction

PLAIN = "address description email name phone preferred_locales"
EDITABLE = f"{PLAIN} metadata balance invoice_settings.default_payment_method"
ACCOUNT_CURRENCY = "gbp"
CUSTOMERS_PER_CLOCK = 3

retrievable("customers", "customer")
retrievable("payment_methods", "payment_method")


@route("GET customers", "CustomerList", f"{PAGING} email test_clock")
def list_customers(tx: Transaction, params: Json) -> Json:
    filters = off_test_clocks(fields.picked(params, "email test_clock"))
    return page(tx, params, "customers", "customer", deleted=None, **filters)


@route("POST customers", "CustomerCreate", f"{EDITABLE} payment_method test_clock")
def create(tx: Transaction, params: Json) -> Json:
    if clock := params.get("test_clock"):
        tx.get("test_helpers.test_clock", clock, "test_clock")
        if len(tx.find("customer", test_clock=clock)) >= CUSTOMERS_PER_CLOCK:
            raise ApiError(f"A test clock can have {CUSTOMERS_PER_CLOCK} customers.")
        tx.follow({"test_clock": clock})
    name = params.get("payment_method")
    method = methods.savable(methods.named(tx, name, "payment_method")) if name else None
    plain = fields.picked(params, PLAIN)
    customer = customers.create(tx, metadata=fields.metadata(params), **plain)
    if method:
        methods.attach(tx, method, customer)
        if params.get("invoice_settings") == {"default_payment_method": name}:
            params["invoice_settings"]["default_payment_method"] = method["id"]
    return update(tx, params, customer)


@route("POST customers/{customer}", "CustomerUpdate", EDITABLE)
def update(tx: Transaction, params: Json, customer: Json) -> Json:
    if params.get("email") and "@" not in params["email"].strip("@"):
        raise ApiError("Invalid email address.", code="email_invalid", param="email")
    settings = fields.picked(params.get("invoice_settings", {}), "default_payment_method")
    if id := settings.get("default_payment_method"):
        methods.owned(tx, id, customer["id"], "invoice_settings[default_payment_method]")
    customer["invoice_settings"] |= settings
    if change := params.get("balance", customer["balance"]) - customer["balance"]:
        currency = customer["currency"] or ACCOUNT_CURRENCY
        customers.move_balance(tx, customer, change, currency, "adjustment")
    return fields.assign(customer, params, PLAIN)


@route("DELETE customers/{customer}", "CustomerDelete")
def delete(tx: Transaction, params: Json, customer: Json) -> Json:
    for subscription in customers.live_subscriptions(tx, customer):
        endings.end(tx, subscription)
    for session in tx.find("checkout.session", customer=customer["id"], status="open"):
        checkout.expire(tx, session)
    portal.remove_cards(tx, customer)
    tx.emit("customer.deleted", customer)
    customer["deleted"] = True
    return customer


@route("DELETE customers/{customer}/discount", "CustomerDeleteDiscount")
def delete_discount(tx: Transaction, params: Json, customer: Json) -> Json:
    if not (discount := customer["discount"]):
        raise no_such("discount on customer", customer["id"])
    discounts.take_from_customer(tx, customer)
    return stub(discount)


@route(
    "POST customers/{customer}/balance_transactions",
    "CustomerBalanceTransactionCreate",
    "amount currency description metadata",
)
def adjust_balance(tx: Transaction, params: Json, customer: Json) -> Json:
    currency = fields.currency(params["currency"])
    moved = customers.move_balance(tx, customer, params["amount"], currency, "adjustment")
    return fields.assign(moved, params, "description")


@route(
    "GET customers/{customer}/balance_transactions",
    "CustomerBalanceTransactionList",
    f"{PAGING} invoice",
)
def list_balance(tx: Transaction, params: Json, customer: Json) -> Json:
    path = f"customers/{customer['id']}/balance_transactions"
    filters = fields.picked(params, "invoice") | {"customer": customer["id"]}
    return page(tx, params, path, "customer_balance_transaction", **filters)


@route("GET customers/{customer}/payment_methods", "CustomerPaymentMethodList", f"{PAGING} type")
def list_own_methods(tx: Transaction, params: Json, customer: Json) -> Json:
    path = f"/v1/customers/{customer['id']}/payment_methods"
    return list_methods(tx, params | {"customer": customer["id"]}) | {"url": path}


@route("GET payment_methods", "PaymentMethodList", f"{PAGING} customer type")
def list_methods(tx: Transaction, params: Json) -> Json:
    filters = fields.picked(params, "customer type")
    return page(tx, params, "payment_methods", "payment_method", **filters)


@route("POST payment_methods", "PaymentMethodCreate", "type card metadata")
def create_method(tx: Transaction, params: Json) -> Json:
    if params.get("type", "card") != "card":
        raise not_modelled("making any payment method but a card", "type")
    card = params.get("card", {})
    number = card.get("number") or cards.TEST_NAMES.get(card.get("token", "").removeprefix("tok_"))
    if not number:
        raise missing("card[number]")
    method = methods.create(tx, number)
    method["_details"] |= fields.picked(card, "exp_month exp_year")
    return fields.assign(method, params)


@route("POST payment_methods/{}/attach", "PaymentMethodAttach", "customer")
def attach(tx: Transaction, params: Json, id: str) -> Json:
    customer = tx.follow(tx.get("customer", fields.required(params, "customer"), "customer"))
    return methods.attach(tx, methods.named(tx, id), customer)


@route("POST payment_methods/{payment_method}/detach", "PaymentMethodDetach")
def detach(tx: Transaction, params: Json, method: Json) -> Json:
    return methods.detach(tx, method)

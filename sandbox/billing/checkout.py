"""A Checkout Session: what it comes to, and being paid or expiring."""

from sandbox.billing import collection, customers, discounts, methods, money, prices, subscriptions
from sandbox.errors import ApiError, Declined
from sandbox.kinds import DAY, Json
from sandbox.transaction import Transaction


def add_up(tx: Transaction, session: Json) -> None:
    price, currency = tx.load("price", session["_price"]), session["currency"]
    subtotal = prices.option(price, currency)["unit_amount"] * session["_quantity"]
    coupons = [session["_coupon"]] if session["_coupon"] else []
    if session["customer"] and not coupons:
        customer = tx.load("customer", session["customer"])
        coupons = discounts.terms(tx, discounts.of_customer(customer))
    if session["_trial_days"]:
        subtotal = 0
    behavior = prices.tax_behavior(price, currency, session)
    offs, tax, total = money.totals(
        subtotal, 0, coupons, behavior, tx.switches.discount_rounds_half_up
    )
    if tx.switches.checkout_refuses_below_minimum and money.below_minimum(total, currency):
        raise ApiError(
            "The Checkout Session's total amount due is under the minimum charge.",
            code="amount_too_small",
        )
    session.update(
        amount_subtotal=subtotal,
        amount_total=total,
        total_details={"amount_discount": sum(offs), "amount_shipping": 0, "amount_tax": tax},
    )


def apply(tx: Transaction, session: Json, entry: Json) -> None:
    coupon = discounts.usable_coupon(tx, entry, session["currency"], "discounts[0]")
    session.update(discounts=[{"coupon": None, "promotion_code": None} | entry], _coupon=coupon)


def is_open(tx: Transaction, session: Json) -> bool:
    return bool(session["status"] == "open" and tx.account_time < session["expires_at"])


def needs_method(session: Json) -> bool:
    return bool(session["amount_total"] or session["payment_method_collection"] == "always")


def pay(tx: Transaction, session: Json, card: str, promotion_code: str = "") -> Json:
    """Complete the checkout. After a decline it is still open, and no subscription exists."""
    if not is_open(tx, session):
        state = "is already paid" if session["status"] == "complete" else "has expired"
        raise ApiError(f"This checkout {state}.")
    if promotion_code.strip():
        _enter_code(tx, session, promotion_code.strip())
    add_up(tx, session)
    method = _accept(tx, session, card) if needs_method(session) else None
    if session["customer"]:
        customer = tx.get("customer", session["customer"], "customer")
    else:
        customer = customers.create(tx, email=session["customer_email"])
    if method:
        methods.attach(tx, method, customer)

    subscription = _subscription(tx, session, customer, method)
    invoice = subscriptions.start(tx, subscription)
    if invoice["status"] == "open":
        collection.collect(tx, invoice)
    if invoice["status"] == "open":
        invoice["_checkout"], payment_status = session["id"], "unpaid"
    elif session["amount_total"] or tx.switches.free_checkout_reports_paid:
        payment_status = "paid"
    else:
        payment_status = "no_payment_required"
    session.update(
        payment_status=payment_status,
        customer=customer["id"],
        customer_details={"email": customer["email"], "name": customer["name"]},
        subscription=subscription["id"],
        invoice=invoice["id"],
    )
    return _close(tx, session, "complete", "completed")


def expire(tx: Transaction, session: Json) -> Json:
    if session["status"] != "open":
        raise ApiError(
            'Only Checkout Sessions with a status in ["open"] can be expired. This Checkout'
            f" Session has a status of `{session['status']}`."
        )
    return _close(tx, session, "expired", "expired")


def _enter_code(tx: Transaction, session: Json, typed: str) -> None:
    codes = tx.find("promotion_code", _code=typed.casefold(), active=True)
    if not (session["allow_promotion_codes"] and codes):
        raise ApiError("This promotion code is invalid.", param="promotion_code")
    apply(tx, session, {"promotion_code": codes[0]["id"]})


def _accept(tx: Transaction, session: Json, card: str) -> Json:
    method = methods.create(tx, card, session["currency"])
    if methods.is_debit(method):
        if session["managed_payments"]["enabled"]:
            raise ApiError("Managed Payments does not take bank debits.")
    elif method["_failure"] and session["amount_total"]:
        raise Declined(*method["_failure"])
    return methods.savable(method)


def _subscription(tx: Transaction, session: Json, customer: Json, method: Json | None) -> Json:
    days = session["_trial_days"]
    subscription = subscriptions.build(
        tx,
        customer,
        tx.load("price", session["_price"]),
        session["_quantity"],
        session["currency"],
        automatic_tax=session["automatic_tax"],
        managed_payments=session["managed_payments"],
        presentment_details=session.get("presentment_details")
        and {"presentment_currency": session["presentment_details"]["presentment_currency"]},
        default_payment_method=method and method["id"],
        trial_end=tx.now + days * DAY if days else None,
        **session["_subscription_data"],
    )
    if coupon := session["_coupon"]:
        code = session["discounts"][0]["promotion_code"]
        coupon = discounts.standing(tx, coupon)
        discount = discounts.redeem(tx, coupon, customer["id"], subscription["id"], code)
        subscription["discounts"] = [discount["id"]]
    return subscription


def _close(tx: Transaction, session: Json, status: str, change: str) -> Json:
    session.update(status=status, url=None)
    tx.unschedule(session["id"])
    tx.emit(f"checkout.session.{change}", session)
    return session

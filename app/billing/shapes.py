"""Stripe's objects, as the columns of our copy."""

from app.billing.client import Json, id_of, subscription_details
from app.billing.models import Discount
from app.billing.stamps import STAMP
from app.core import clock


def subscription_columns(subscription: Json, inherited: list[Json]) -> Json:
    """`inherited` is the customer's discount, if any. Every discount has its coupon expanded."""
    items = subscription["items"]["data"]
    currency = subscription["currency"]
    amount = sum(
        _unit_amount(item["price"], currency) * (item.get("quantity") or 1) for item in items
    )
    recurring = items[0]["price"]["recurring"]
    period_end = items[0]["current_period_end"]
    # The portal sets only `cancel_at`; the API's flag may come alone too.
    ends_at = subscription["cancel_at"] or (subscription["cancel_at_period_end"] and period_end)
    discounts = _applied_in_order([*inherited, *subscription["discounts"]], amount, period_end)
    if inherited:
        discounts[0]["inherited"] = True
    return {
        "status": subscription["status"],
        "currency": currency.upper(),
        "amount": amount,
        "monthly": (recurring["interval"], recurring["interval_count"]) == ("month", 1),
        "collecting": not subscription.get("pause_collection"),
        "created_at": clock.at(subscription["created"]),
        "period_end": clock.at(period_end),
        "ends_at": clock.at(ends_at) if ends_at else None,
        "discounts": discounts,
        "stamp": subscription["metadata"].get(STAMP),
    }


def invoice_columns(invoice: Json) -> Json:
    taken = {
        id_of(line["discount"]): line["amount"] for line in invoice["total_discount_amounts"] or []
    }
    return {
        "subscription_id": id_of(subscription_details(invoice).get("subscription")),
        "status": invoice["status"],
        "reason": invoice["billing_reason"],
        "currency": invoice["currency"].upper(),
        "total": invoice["total"],
        "credited": invoice["pre_payment_credit_notes_amount"]
        + invoice["post_payment_credit_notes_amount"],
        "discounts": [
            discount_columns(found, taken.get(found["id"], 0)) for found in invoice["discounts"]
        ],
        "url": invoice.get("hosted_invoice_url"),
        "created_at": clock.at(invoice["created"]),
    }


def discount_columns(discount: Json, amount: int) -> Discount:
    return {"id": discount["id"], "coupon": id_of(discount["source"]["coupon"]), "amount": amount}


def _applied_in_order(discounts: list[Json], amount: int, billed_at: int) -> list[Discount]:
    applied = []
    for discount in discounts:
        coupon = discount["source"]["coupon"]
        # A repeating discount is still listed after the last bill that it applies to.
        lasts = discount["end"] is None or discount["end"] > billed_at
        terms = coupon if lasts and isinstance(coupon, dict) else {}
        by_percent = int(amount * (terms.get("percent_off") or 0) / 100 + 0.5)
        taken = min(amount, terms.get("amount_off") or by_percent)
        applied.append(discount_columns(discount, taken))
        amount -= taken
    return applied


def _unit_amount(price: Json, currency: str) -> int:
    option = (price.get("currency_options") or {}).get(currency, price)
    return int(option["unit_amount"] or 0)

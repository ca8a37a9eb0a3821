"""Stripe's objects, as the columns of our copy."""

from app.billing.client import Json, id_of
from app.billing.models import Discount
from app.core import clock
from app.core.settings import settings

STAMP = "munchable_redemption"


def subscription_columns(subscription: Json, inherited: list[Json]) -> Json:
    """`inherited` is the customer's discount, if any. Every discount has its coupon expanded."""
    items = subscription["items"]["data"]
    currency = subscription["currency"].upper()
    amount = sum(
        _unit_amount(item["price"], currency) * (item.get("quantity") or 1) for item in items
    )
    recurring = items[0]["price"]["recurring"]
    period_end = items[0]["current_period_end"]
    # The portal sets only `cancel_at`; the API's flag may come alone too.
    ends_at = subscription["cancel_at"] or (subscription["cancel_at_period_end"] and period_end)
    return {
        "status": subscription["status"],
        "currency": currency,
        "amount": amount,
        "monthly": (recurring["interval"], recurring["interval_count"]) == ("month", 1),
        "collecting": not subscription.get("pause_collection"),
        "created_at": clock.at(subscription["created"]),
        "period_end": clock.at(period_end),
        "ends_at": clock.at(ends_at) if ends_at else None,
        "discounts": _applied_in_order(subscription["discounts"] or inherited, amount),
        "stamp": subscription["metadata"].get(STAMP),
    }


def invoice_columns(invoice: Json) -> Json:
    taken = {
        id_of(line["discount"]): line["amount"] for line in invoice["total_discount_amounts"] or []
    }
    details = (invoice["parent"] or {}).get("subscription_details") or {}
    return {
        "subscription_id": id_of(details.get("subscription")),
        "status": invoice["status"],
        "reason": invoice["billing_reason"],
        "currency": invoice["currency"].upper(),
        "total": invoice["total"],
        "credited": invoice["pre_payment_credit_notes_amount"]
        + invoice["post_payment_credit_notes_amount"],
        "attempted": invoice["attempted"],
        "discounts": [
            discount_columns(found, taken.get(found["id"], 0)) for found in invoice["discounts"]
        ],
        "url": invoice.get("hosted_invoice_url"),
        "created_at": clock.at(invoice["created"]),
    }


def discount_columns(discount: Json, amount: int) -> Discount:
    return {"id": discount["id"], "coupon": id_of(discount["source"]["coupon"]), "amount": amount}


def _applied_in_order(discounts: list[Json], amount: int) -> list[Discount]:
    applied = []
    for discount in discounts:
        coupon = discount["source"]["coupon"]
        terms = coupon if isinstance(coupon, dict) else {}
        by_percent = int(amount * (terms.get("percent_off") or 0) / 100 + 0.5)
        taken = min(amount, terms.get("amount_off") or by_percent)
        applied.append(discount_columns(discount, taken))
        amount -= taken
    return applied


def _unit_amount(price: Json, currency: str) -> int:
    """A price shows its default currency; the others are the ones that we authored."""
    if price["currency"].upper() == currency or currency not in settings().prices:
        return int(price["unit_amount"] or 0)
    return settings().prices[currency]

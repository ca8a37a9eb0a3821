"""Reward discounts as Stripe shows them this moment, for the audit. Our copy plays no part."""

from collections.abc import Iterator
from dataclasses import dataclass

from app.billing import coupons, shapes
from app.billing.client import id_of, listed
from app.billing.models import Discount


@dataclass(frozen=True, slots=True)
class Line:
    """A discount on an invoice, or on a subscription, whose status is then "waiting"."""

    customer_id: str
    subscription_id: str | None
    invoice_id: str | None
    status: str
    discount: Discount


def reward_lines(customer_id: str | None = None) -> Iterator[Line]:
    """For one customer or for all. A discount that no longer names its coupon is included."""
    expand = ["data.discounts"]
    for subscription in listed("subscriptions", customer=customer_id, expand=expand):
        for found in subscription["discounts"]:
            discount = shapes.discount_columns(found, 0)
            if _may_be_ours(discount):
                yield Line(subscription["customer"], subscription["id"], None, "waiting", discount)
    for invoice in listed("invoices", customer=customer_id, expand=expand):
        columns = shapes.invoice_columns(invoice)
        for discount in filter(_may_be_ours, columns["discounts"]):
            yield Line(
                id_of(invoice["customer"]) or "",
                columns["subscription_id"],
                invoice["id"],
                invoice["status"],
                discount,
            )


def _may_be_ours(discount: Discount) -> bool:
    return discount["coupon"] is None or coupons.percent_in(discount["coupon"]) is not None

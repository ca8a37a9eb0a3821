"""Writing the discounts of a subscription or of a draft invoice."""

from typing import Any, Literal

from app.billing import mirror
from app.billing.claims import Claim
from app.billing.client import client, plain


def attach(
    claim: Claim,
    subscription_id: str,
    *,
    keep: list[str],
    coupon_id: str,
    stamp: dict[str, str],
    key: str,
) -> None:
    """Add a coupon after the discounts to keep. One request carries the coupon and its stamp."""
    reply = client().v1.subscriptions.update(
        subscription_id,
        {
            "discounts": [*_kept(keep), {"coupon": coupon_id}],
            "metadata": stamp,
            "expand": mirror.SUBSCRIPTION_EXPANSIONS,
        },
        {"idempotency_key": key},
    )
    claim.customer.answered_key = key
    mirror.store_subscriptions(claim, [plain(reply)])


def keep_on_subscription(subscription_id: str, keep: list[str]) -> None:
    client().v1.subscriptions.update(subscription_id, {"discounts": _kept_or_none(keep)})


def keep_on_draft(invoice_id: str, keep: list[str]) -> None:
    client().v1.invoices.update(invoice_id, {"discounts": _kept_or_none(keep)})


def take_from_customer(claim: Claim) -> None:
    client().v1.customers.delete_discount(claim.stripe_id)


def _kept(discount_ids: list[str]) -> list[Any]:
    """A list that is sent replaces the whole list, so whatever stays must be named again."""
    return [{"discount": discount_id} for discount_id in discount_ids]


def _kept_or_none(discount_ids: list[str]) -> list[Any] | Literal[""]:
    # An empty list is never sent. The empty string is what clears the discounts.
    return _kept(discount_ids) or ""

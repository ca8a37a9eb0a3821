"""Stripe's Checkout Sessions."""

from contextlib import suppress

import stripe
from stripe.params.checkout import SessionCreateParams

from app.billing import setup
from app.billing.claims import Claim
from app.billing.client import Json, client, listed, plain
from app.core.web import absolute_url


def create(
    claim: Claim,
    *,
    currency: str,
    managed: bool,
    coupon_id: str | None,
    stamp: dict[str, str],
    key: str,
) -> Json:
    params: SessionCreateParams = {
        "mode": "subscription",
        "customer": claim.stripe_id,
        "line_items": [{"price": setup.price_id(), "quantity": 1}],
        "currency": currency.lower(),
        # Always stated: some accounts have it on by default.
        "managed_payments": {"enabled": managed},
        "metadata": stamp,
        "subscription_data": {"metadata": stamp},
        "success_url": absolute_url("/rewards?checkout=done"),
        "cancel_url": absolute_url("/rewards"),
    }
    # Stripe refuses the two together, even when the second is false.
    if coupon_id:
        params["discounts"] = [{"coupon": coupon_id}]
    else:
        params["allow_promotion_codes"] = True
    return plain(client().v1.checkout.sessions.create(params, {"idempotency_key": key}))


def retrieve(session_id: str) -> Json:
    return plain(client().v1.checkout.sessions.retrieve(session_id))


def expire(session_id: str) -> None:
    """Stripe refuses if it has just been paid, so the caller retrieves it to learn which."""
    with suppress(stripe.InvalidRequestError):
        client().v1.checkout.sessions.expire(session_id)


def expire_open(claim: Claim) -> None:
    for session in list(listed("checkout/sessions", customer=claim.stripe_id, status="open")):
        expire(session["id"])

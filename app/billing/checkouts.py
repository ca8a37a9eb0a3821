"""Stripe's customers, Checkout Sessions and billing portal."""

from contextlib import suppress

import stripe
from stripe.params.checkout import SessionCreateParams

from app.accounts.users import get_user
from app.billing import setup, upkeep
from app.billing.claims import Claim
from app.billing.client import Json, client, listed, plain
from app.billing.models import Customer
from app.billing.shapes import STAMP
from app.core import facts
from app.core.database import db
from app.core.errors import Refusal
from app.core.web import absolute_url

OWNER = "munchable_user"


def ensure_customer(claim: Claim) -> None:
    """Make our own customer before checkout, which would otherwise make a new one each time."""
    if (known := claim.customer.stripe_id) and "deleted" not in client().v1.customers.retrieve(
        known
    ):
        upkeep.tell_stripe_the_address(claim)
        return
    # Another installation may share the Stripe account, and have a user of the same number.
    owner = f"{facts.random_once(facts.INSTALLATION)}:{claim.user_id}"
    claim.commit()
    email = get_user(claim.user_id).email or ""
    # An earlier try may have worked without our hearing of it.
    namesakes = listed("customers", email=email)
    found = next((c for c in namesakes if (c.get("metadata") or {}).get(OWNER) == owner), None)
    if found is None:
        found = plain(client().v1.customers.create({"email": email, "metadata": {OWNER: owner}}))
    customer = claim.customer
    customer.stripe_id, customer.livemode, customer.email = found["id"], found["livemode"], email
    claim.commit()


def create(
    claim: Claim, *, currency: str, managed: bool, coupon: str | None, stamp: int, key: str
) -> Json:
    params: SessionCreateParams = {
        "mode": "subscription",
        "customer": claim.stripe_id,
        "line_items": [{"price": setup.price_id(), "quantity": 1}],
        "currency": currency.lower(),
        # Always stated: some accounts have it on by default.
        "managed_payments": {"enabled": managed},
        "metadata": {STAMP: str(stamp)},
        "subscription_data": {"metadata": {STAMP: str(stamp)}},
        "success_url": absolute_url("/rewards?checkout=done"),
        "cancel_url": absolute_url("/rewards"),
    }
    # Stripe refuses the two together, even when the second is false.
    if coupon:
        params["discounts"] = [{"coupon": coupon}]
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


def portal_url(user_id: int) -> str:
    customer = db.session.get(Customer, user_id)
    if not (customer and customer.stripe_id):
        raise Refusal("no_subscription", "You have no billing to manage yet.", 409)
    session = client().v1.billing_portal.sessions.create(
        {
            "customer": customer.stripe_id,
            "configuration": setup.portal_id(),
            "return_url": absolute_url("/rewards"),
        }
    )
    return session.url

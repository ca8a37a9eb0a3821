"""A user's customer at Stripe: making it, keeping its address right, and opening its portal."""

from contextlib import suppress

import stripe

from app.accounts.models import User
from app.accounts.users import get_user
from app.billing import setup
from app.billing.claims import Claim, mark_due
from app.billing.client import client, listed, plain
from app.billing.models import Customer
from app.core import facts
from app.core.database import db
from app.core.errors import Refusal
from app.core.web import absolute_url

OWNER = "munchable_user"
# Stripe lets an address be replaced, but not unset.
ERASED = "erased@munchable.invalid"


def ensure_customer(claim: Claim) -> None:
    """Make our own customer before checkout, which would otherwise make a new one each time."""
    known = claim.customer.stripe_id
    if known and "deleted" not in client().v1.customers.retrieve(known):
        tell_stripe_the_address(claim)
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


def pass_on_new_address(_app: object, user: User, **_: object) -> None:
    mark_due(Customer.user_id == user.id)


def tell_stripe_the_address(claim: Claim) -> None:
    """Receipts go to the account's address, and a deleted user's is taken away."""
    email = get_user(claim.user_id).email
    if claim.customer.email != email:
        # An address that Stripe will not take, or a customer that is gone, must hold up no reward.
        with suppress(stripe.InvalidRequestError):
            client().v1.customers.update(claim.stripe_id, {"email": email or ERASED})
        claim.customer.email = email
        claim.commit()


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

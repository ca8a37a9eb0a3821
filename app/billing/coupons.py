"""The hundred shared coupons through which a reward reaches an invoice."""

import re

import stripe

from app.billing.client import Json, client, plain
from app.core.alerts import alert
from app.core.database import db
from app.core.errors import Refusal

COUPON_ID = re.compile(r"munchable-reward-([1-9][0-9]?|100)pct")


def coupon_id(percent: int) -> str:
    if type(percent) is not int or not 1 <= percent <= 100:
        raise ValueError(f"A reward coupon is a whole percent from 1 to 100, not {percent!r}")
    return f"munchable-reward-{percent}pct"


def percent_in(coupon: str | None) -> int | None:
    """The percent that a coupon id names, or None if it is not one of ours."""
    match = COUPON_ID.fullmatch(coupon or "")
    return int(match[1]) if match else None


def ensure_coupon(percent: int) -> None:
    """Create the coupon if it is missing, and refuse one that someone made with other terms."""
    name = coupon_id(percent)
    coupon = _retrieve(name) or _create(name, percent)
    limited = coupon.get("applies_to") or coupon["max_redemptions"] or coupon["redeem_by"]
    if limited or (coupon["percent_off"], coupon["duration"], coupon["valid"]) != (
        percent,
        "once",
        True,
    ):
        alert(
            f"coupon:{name}",
            f"The Stripe coupon {name} is not {percent}% off once, so rewards of that size are "
            "waiting. Delete it in the dashboard, and it will be made again.",
        )
        db.session.commit()
        message = "We cannot apply your reward just now. It is safe, and we have been told."
        raise Refusal("coupon_refused", message, 503)


def _retrieve(name: str) -> Json | None:
    try:
        # Stripe leaves out the products that a coupon is limited to, unless they are asked for.
        return plain(client().v1.coupons.retrieve(name, {"expand": ["applies_to"]}))
    except stripe.InvalidRequestError as error:
        if error.http_status != 404:
            raise
        return None


def _create(name: str, percent: int) -> Json:
    try:
        return plain(
            client().v1.coupons.create(
                {
                    "id": name,
                    "percent_off": percent,
                    "duration": "once",
                    "name": f"Munchable reward: {percent}% off",
                }
            )
        )
    except stripe.StripeError:
        # Someone else made it first, or we did and the reply was lost.
        if coupon := _retrieve(name):
            return coupon
        raise

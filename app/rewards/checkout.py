"""Subscribing, with whatever is banked as the checkout's one discount."""

from datetime import timedelta

from app.billing import checkouts, claims, coupons, customers
from app.billing.claims import Claim
from app.billing.prices import price
from app.core import clock
from app.core.errors import Refusal
from app.rewards.decisions import Terms, terms_for
from app.rewards.models import Redemption, State
from app.rewards.position import Position, position_of
from app.rewards.reconcile import Reconciliation
from app.rewards.redemptions import open_redemption, stamp_of

TIME_TO_PAY = timedelta(minutes=30)


def checkout_url(user_id: int, currency: str, *, managed: bool) -> str:
    """The user's one open checkout: the earlier one if it still fits, or else a new one."""
    with claims.holding(user_id) as claim:
        if claim.customer.stripe_id:
            _unsubscribed_position(claim)
        customers.ensure_customer(claim)
        position = position_of(user_id)
        if earlier := position.live:
            if url := _reusable(earlier, _terms(position, currency), currency, managed):
                return url
            position = _make_way(claim, earlier)
        return _create(claim, position, currency, managed)


def _unsubscribed_position(claim: Claim) -> Position:
    Reconciliation(claim, coupons.ensure_coupon).run()
    position = position_of(claim.user_id)
    if position.subscription:
        message = "You already have a subscription. Manage it from your rewards page."
        raise Refusal("already_subscribed", message, 409)
    return position


def _terms(position: Position, currency: str) -> Terms:
    return terms_for(sum(reward.banked for reward in position.rewards), price(currency), currency)


def _reusable(earlier: Redemption, terms: Terms, currency: str, managed: bool) -> str | None:
    if Terms(earlier.percent, earlier.coupon) != terms or not earlier.checkout_session_id:
        return None
    session = checkouts.retrieve(earlier.checkout_session_id)
    fits = (
        session["status"] == "open"
        and session["currency"] == currency.lower()
        and bool((session.get("managed_payments") or {}).get("enabled")) == managed
        and clock.at(session["expires_at"]) > clock.now() + TIME_TO_PAY
    )
    return session["url"] if fits else None


def _make_way(claim: Claim, earlier: Redemption) -> Position:
    """The earlier checkout may be paid in another tab at this very moment."""
    if earlier.checkout_session_id:
        checkouts.expire(earlier.checkout_session_id)
    position = _unsubscribed_position(claim)
    if position.live:
        raise Refusal("busy", "Your earlier checkout is still closing. Try again shortly.", 503)
    return position


def _create(claim: Claim, position: Position, currency: str, managed: bool) -> str:
    terms = _terms(position, currency)
    if terms.coupon:
        coupons.ensure_coupon(terms.coupon)
    redemption = open_redemption(claim, position, terms, subscription_id=None)
    session = checkouts.create(
        claim,
        currency=currency,
        managed=managed,
        coupon_id=coupons.coupon_id(terms.coupon) if terms.coupon else None,
        stamp=stamp_of(redemption, position, terms),
        key=redemption.key,
    )
    redemption.state, redemption.checkout_session_id = State.ATTACHED, session["id"]
    claim.commit()
    return str(session["url"])

"""The apply pass: the one writer that takes the ledger to Stripe."""

import logging
from collections import Counter
from collections.abc import Callable
from datetime import timedelta
from functools import cache

import stripe
from sqlalchemy import select

from app.billing import claims, coupons
from app.billing.claims import Claim, LeaseLost
from app.billing.models import Customer, Subscription
from app.core import clock
from app.core.alerts import alert
from app.core.database import db
from app.core.errors import Refusal
from app.core.pauses import must_break_off
from app.rewards.ledger import held_percent
from app.rewards.models import LIVE, LedgerEntry, Redemption, State
from app.rewards.reconcile import Reconciliation

JOB = "apply-rewards"
CHUNK = 200
FIRST_RETRY = timedelta(seconds=30)
SLOWEST_RETRY = timedelta(hours=1)
# Stripe will most likely refuse again, and each try at a coupon leaves a closed redemption.
SLOWEST_RETRY_IF_REFUSED = timedelta(days=1)
FAILURES_BEFORE_ALERT = 8

log = logging.getLogger(__name__)


def apply_due() -> Counter[str]:
    """Visit one chunk of the customers who are due. Any number of processes can share them."""
    ensure_coupon = cache(coupons.ensure_coupon)
    outcomes: Counter[str] = Counter()
    while outcomes["visited"] < CHUNK and not must_break_off(JOB):
        if not (claim := claims.claim_next()):
            break
        outcomes.update(_visit(claim, ensure_coupon), visited=1)
    return outcomes


def mark_unfinished() -> Counter[str]:
    """Make due everyone whose rewards wait on news from Stripe.

    Each visit books its own next one, so this is a daily safety net, and what a run by hand does.
    """
    live = select(Redemption.user_id).where(Redemption.state.in_(LIVE))
    unsure = live.outerjoin(Subscription, Subscription.id == Redemption.subscription_id).where(
        (Redemption.state == State.SENDING)
        | Subscription.id.is_(None)
        | (Subscription.period_end <= clock.now())
    )
    banked = select(LedgerEntry.id).where(
        LedgerEntry.user_id == Subscription.user_id,
        LedgerEntry.withdrawal_reason.is_(None),
        LedgerEntry.percent > held_percent(),
    )
    has_live = live.where(Redemption.user_id == Subscription.user_id).exists()
    waiting = select(Subscription.user_id).where(Subscription.renews, ~has_live, banked.exists())
    claims.mark_due(Customer.user_id.in_(unsure.union(waiting)))
    db.session.commit()
    return Counter()


def _visit(claim: Claim, ensure_coupon: Callable[[int], None]) -> Counter[str]:
    visit = Reconciliation(claim, ensure_coupon)
    try:
        if claim.customer.stripe_id:
            visit.run()
    except LeaseLost:
        return Counter(overtaken=1)
    except Exception as error:
        # One customer's trouble never holds up the rest.
        _postpone(claim, error)
        return Counter(failed=1)
    claim.release(again_at=visit.next_look)
    return visit.outcomes


def _postpone(claim: Claim, error: Exception) -> None:
    db.session.rollback()
    expected = isinstance(error, stripe.StripeError | Refusal)
    log.warning("Billing work for user %d failed: %r", claim.user_id, error, exc_info=not expected)
    failures = claim.customer.failures
    if failures >= FAILURES_BEFORE_ALERT:
        alert("apply-failing", f"Billing work keeps failing, for user {claim.user_id}: {error}")
        db.session.commit()
    refused = isinstance(error, stripe.InvalidRequestError | stripe.PermissionError)
    slowest = SLOWEST_RETRY_IF_REFUSED if refused else SLOWEST_RETRY
    delay = min(FIRST_RETRY * 2 ** min(failures, 12), slowest)
    claim.release(again_at=clock.now() + delay, failed=True)

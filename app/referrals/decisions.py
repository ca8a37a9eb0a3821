"""Carrying out a decision on a referral, whoever made it. Callers `hold` it first, and commit."""

from sqlalchemy import select

from app.accounts.users import get_user
from app.billing.models import Invoice
from app.core import clock
from app.core.alerts import alert
from app.core.database import db, lock
from app.referrals import letters, vouchers
from app.referrals.evidence import Methods
from app.referrals.models import (
    REFEREE_ORIGIN,
    SPONSOR_ORIGIN,
    Check,
    Decider,
    Decision,
    Referral,
    State,
)
from app.rewards import ledger

ALERTS = {
    State.WAITING: "A referral paid with no fingerprint waits for an operator",
    State.MISSED: "A referral was not checked at the end of its window. "
    "Run `munchable jobs run validate-referrals --missed`",
}


def hold(referral: Referral, methods: Methods | None = None) -> None:
    """Lock both users, and the referee's methods against another sponsor's referral."""
    lock("user", referral.sponsor_id, referral.referee_id)
    if methods:
        lock("payment-method", *methods.referee)


def carry_out(referral: Referral, decision: Decision) -> None:
    decision.referral_id = referral.id
    db.session.add(decision)
    referral.state, referral.due_at = decision.outcome, None
    if decision.outcome is State.VALIDATED:
        _reward(referral)
    elif decision.outcome is State.REFUSED and referral.validated_at:
        # Both users read this reason, and the operator's may be about either of them.
        for origin in origins(referral):
            ledger.withdraw(origin, "The referral did not qualify.")
    elif decision.outcome in ALERTS:
        message = f"{ALERTS[decision.outcome]}. Today's first is referral {referral.id}."
        alert(f"referral-{decision.outcome}", message)


def without_checks(referral: Referral, outcome: State, decider: Decider, reason: str) -> Decision:
    return Decision(outcome=outcome, decider=decider, reason=reason, checks=last_checks(referral))


def last_checks(referral: Referral) -> list[Check]:
    query = select(Decision.checks).where(Decision.referral_id == referral.id)
    return db.session.scalar(query.order_by(Decision.id.desc()).limit(1)) or []


def origins(referral: Referral) -> tuple[str, str]:
    """Of the sponsor's reward, and of the referee's."""
    invoice = db.session.get_one(Invoice, referral.invoice_id).stripe_id
    return SPONSOR_ORIGIN + invoice, REFEREE_ORIGIN + invoice


def _reward(referral: Referral) -> None:
    referral.validated_at = clock.now()
    for_sponsor, for_referee = origins(referral)
    _grant(referral.referee_id, for_referee, referral.referee_percent, "referral_referee")
    _grant(referral.sponsor_id, for_sponsor, referral.sponsor_percent, "referral_sponsor")
    if get_user(referral.sponsor_id).deleted_at is None:
        vouchers.issue_earned(referral.sponsor_id)


def _grant(user_id: int, origin: str, percent: int, letter: str) -> None:
    ledger.grant(user_id, origin, percent)
    # An operator may approve a referral for the sake of the side that is still here.
    if get_user(user_id).deleted_at:
        ledger.withdraw(origin, "The account was deleted.")
    else:
        letters.announce(user_id, origin, letter, percent=percent)

"""Validates again a referral that was rewarded after a backup, and is undecided once restored."""

from sqlalchemy import select

from app.core.alerts import alert
from app.core.database import db
from app.referrals import decisions
from app.referrals.models import Decider, Referral, State
from app.referrals.oversight import NEEDS_OPERATOR

REASON = "After a backup was restored, Stripe showed a discount that this referral explains."


def validate_again(user_id: int, at_most: int) -> bool:
    """Take the user's likeliest referral worth at most this percent to them. The caller commits."""
    as_referee = (Referral.referee_id == user_id) & (Referral.referee_percent <= at_most)
    as_sponsor = (Referral.sponsor_id == user_id) & (Referral.sponsor_percent <= at_most)
    referral = db.session.scalar(
        select(Referral)
        .where(as_referee | as_sponsor, Referral.invoice_id.is_not(None))
        .where(Referral.validated_at.is_(None))
        .order_by(NEEDS_OPERATOR.desc(), Referral.state != State.PENDING, Referral.paid_at)
        .limit(1)
    )
    if referral is None:
        return False
    decisions.hold(referral)
    decision = decisions.without_checks(referral, State.VALIDATED, Decider.RECOVERY, REASON)
    decisions.carry_out(referral, decision)
    alert(f"validated-again:{referral.id}", f"Referral {referral.id} was validated. {REASON}")
    return True

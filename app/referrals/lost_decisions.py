"""Validates again a referral that was rewarded after a backup, and is not once that is restored."""

from sqlalchemy import select

from app.billing.models import Invoice
from app.core.database import db
from app.referrals import decisions
from app.referrals.models import REFEREE_ORIGIN, SPONSOR_ORIGIN, Decider, Referral, State

REASON = "After a backup was restored, Stripe showed that this referral had been rewarded."


def validate_again(origin: str) -> bool:
    """Returns whether this is the origin of such a referral's reward. The caller commits."""
    invoice_id = origin.removeprefix(SPONSOR_ORIGIN).removeprefix(REFEREE_ORIGIN)
    referral = db.session.scalar(
        select(Referral)
        .join(Invoice, Invoice.id == Referral.invoice_id)
        .where(Invoice.stripe_id == invoice_id, Referral.validated_at.is_(None))
    )
    if referral is None:
        return False
    decisions.hold(referral)
    decision = decisions.without_checks(referral, State.VALIDATED, Decider.RECOVERY, REASON)
    decisions.carry_out(referral, decision)
    return True

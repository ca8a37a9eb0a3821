"""Validates again a referral that was rewarded after a backup, and is undecided once restored.

Stripe shows only a percent. Validating the wrong referral would use up a reward that is still to
come, so a discount is put down to one only if the other side does not speak against it.
"""

from sqlalchemy import select

from app.core.alerts import alert
from app.core.database import db
from app.referrals import decisions
from app.referrals.models import Decider, Referral, State
from app.referrals.oversight import NEEDS_OPERATOR
from app.rewards.position import position_of

REASON = "After a backup was restored, Stripe showed a discount that this referral explains."
TURNED_DOWN = (State.REFUSED, State.GIVEN_UP)


def validate_again(user_id: int, worth: range) -> bool:
    """Take the user's likeliest referral that is worth such a percent. The caller commits."""
    unvalidated = db.session.scalars(
        select(Referral)
        .where((Referral.referee_id == user_id) | (Referral.sponsor_id == user_id))
        .where(Referral.invoice_id.is_not(None), Referral.validated_at.is_(None))
        .order_by(NEEDS_OPERATOR.desc(), Referral.state != State.PENDING, Referral.paid_at)
    ).all()
    referral = next((each for each in unvalidated if _explains(each, user_id, worth)), None)
    if referral is None:
        return False
    decisions.hold(referral)
    decision = decisions.without_checks(referral, State.VALIDATED, Decider.RECOVERY, REASON)
    decisions.carry_out(referral, decision)
    alert(f"validated-again:{referral.id}", f"Referral {referral.id} was validated. {REASON}")
    return True


def _explains(referral: Referral, user_id: int, worth: range) -> bool:
    if referral.referee_id == user_id:
        is_exact = referral.referee_percent == max(worth)
        return is_exact or (referral.referee_percent in worth and referral.state not in TURNED_DOWN)
    fits = referral.sponsor_percent in worth and referral.state not in TURNED_DOWN
    return fits and not _would_show_a_reward(referral.referee_id)


def _would_show_a_reward(user_id: int) -> bool:
    """Whether a new one would have gone straight to Stripe, where it would have been found."""
    position = position_of(user_id)
    return bool(position.subscription and position.subscription.renews and not position.live)

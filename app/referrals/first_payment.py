"""Starts a referral's clock in the transaction that stores its payment.

So no job has to search the referrals that were never paid for, which are most of them.
"""

from sqlalchemy import func, select, update

from app.billing.models import Payment
from app.core import clock
from app.core.database import db
from app.referrals.models import Referral, State
from app.referrals.timeline import window_after


def notice(user_id: int) -> None:
    """Payments may be stored in any order, so the first is worked out afresh each time."""
    theirs = Referral.referee_id == user_id
    terms = select(Referral.first_check_days, Referral.give_up_days).where(theirs)
    if not (days := db.session.execute(terms).first()):
        return
    invoice_id, settled_at = db.session.execute(
        select(Payment.invoice_id, func.max(Payment.paid_at))
        .where(Payment.user_id == user_id)
        .group_by(Payment.invoice_id)
        .order_by(func.min(Payment.paid_at), Payment.invoice_id)
        .limit(1)
    ).one()
    first_day, now = window_after(settled_at, *days).first_day, clock.now()
    record = (
        update(Referral)
        .where(theirs, Referral.paid_at.is_distinct_from(settled_at))
        .values(invoice_id=invoice_id, paid_at=settled_at, first_check_on=first_day)
        .execution_options(synchronize_session=False)
    )
    # News that comes after an outage may have no morning left to wait for.
    due_at = now if first_day <= now.date() else None
    undecided = Referral.state.in_((State.SIGNED_UP, State.PENDING))
    db.session.execute(record.where(undecided).values(state=State.PENDING, due_at=due_at))
    # One that was refused before its payment may yet be approved.
    db.session.execute(record.where(Referral.invoice_id.is_(None)))

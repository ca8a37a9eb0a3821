"""The apply pass also keeps our copy of Stripe. While it is paused, this does that part alone."""

from collections import Counter
from datetime import datetime

from sqlalchemy import func, select

from app.billing import claims, mirror
from app.billing.models import Customer
from app.core import clock
from app.core.database import db
from app.core.pauses import is_paused, must_break_off
from app.rewards import apply

JOB = "read-payments"

_HAS_NEWS = Customer.invoice_changes != Customer.invoice_changes_read


def next_due() -> datetime | None:
    if not is_paused(apply.JOB):
        return None
    waiting = select(func.min(Customer.due_at)).where(_HAS_NEWS, Customer.lease_until.is_(None))
    return db.session.scalar(waiting)


def read_payments() -> Counter[str]:
    outcomes: Counter[str] = Counter()
    while outcomes["read"] < apply.CHUNK and not must_break_off(JOB):
        if not (claim := claims.claim_next(_HAS_NEWS)):
            break
        try:
            mirror.refresh(claim)
        finally:
            # They stay due, for when the apply pass resumes.
            claim.release(again_at=clock.now())
        outcomes["read"] += 1
    return outcomes

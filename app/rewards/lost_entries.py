"""Puts back a ledger entry whose row is lost. The caller holds the user's lock, and commits."""

from datetime import datetime

from sqlalchemy import func, select

from app.core.database import db
from app.rewards import ledger
from app.rewards.ledger import HOLDING
from app.rewards.models import Allocation, Redemption


def restore(user_id: int, origin: str, percent: int, first_granted_at: datetime) -> bool:
    """Enter the reward again if its origin has no entry. Returns whether it had none.

    Redemptions that drew on the lost entry are tied to the new one. Otherwise what is on its way,
    or already spent, would be banked a second time.
    """
    if ledger.entry_id(origin):
        return False
    ledger.grant(user_id, origin, percent)
    entry_id, left = ledger.entry_id(origin), percent
    for redemption, short in _short_of_rewards(user_id, first_granted_at):
        if redemption.state in HOLDING:
            short = min(short, left)
            left -= short
        if short:
            db.session.add(
                Allocation(redemption_id=redemption.id, entry_id=entry_id, percent=short)
            )
    return True


def _short_of_rewards(user_id: int, since: datetime) -> list[tuple[Redemption, int]]:
    """The user's redemptions that took more than their allocations show."""
    short = Redemption.percent - func.coalesce(func.sum(Allocation.percent), 0)
    query = (
        select(Redemption, short)
        .outerjoin(Allocation)
        .where(Redemption.user_id == user_id, Redemption.opened_at >= since)
        .group_by(Redemption.id)
        .having(short > 0)
        .order_by(Redemption.id)
    )
    return [(redemption, percent) for redemption, percent in db.session.execute(query)]

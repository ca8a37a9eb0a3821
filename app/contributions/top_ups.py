"""Paying for products that the earn pass left out, once they come to count.

That happens when reports are dismissed, and when a user confirms their address or is reinstated.
"""

from collections.abc import Sequence
from math import ceil

from sqlalchemy import Select, delete, func, select

from app.accounts.models import User
from app.catalog.models import Revision, State
from app.contributions.announcements import announce
from app.contributions.earning import percent_for
from app.contributions.models import ContributionReward, Earning, LeftOut, is_left_out, was_paid
from app.contributions.rewards import (
    CAN_EARN,
    COUNTS,
    OUTRANKED,
    leave_out,
    lock_rewards,
    origin,
    period_in,
    top_up_origin,
)
from app.core.database import db
from app.rewards import ledger


def owed() -> list[tuple[int, str]]:
    """Each user and month with something to top up."""
    months = _now_counting().with_only_columns(LeftOut.user_id, LeftOut.period).distinct()
    return sorted((user_id, period) for user_id, period in db.session.execute(months))


def top_up(user_id: int, period: str) -> bool:
    """Add what now counts to a month, within its cap. The caller commits."""
    lock_rewards()
    in_month = (LeftOut.user_id == user_id, LeftOut.period == period)
    revision_ids = db.session.scalars(_now_counting().where(*in_month)).all()
    if revision_ids:
        _pay(user_id, period, revision_ids)
    return bool(revision_ids)


def top_up_revision(revision_id: int) -> None:
    """When reports are dismissed. If its month has yet to settle, the earn pass will count it."""
    earning = db.session.get(Earning, revision_id)
    if earning and earning.user_id:
        top_up(earning.user_id, earning.period)


def pay_again(user_id: int, entry: str, percent: int) -> bool:
    """After a restore, for a top-up that Stripe has seen though its products do not count here.

    Their revisions are left as they are. The caller commits.
    """
    period = period_in(entry)
    if not period or ledger.entry_id(entry):
        return False
    lock_rewards()
    revision_ids = db.session.scalars(
        select(LeftOut.revision_id)
        .join(Revision, Revision.id == LeftOut.revision_id)
        .join(Earning, Earning.revision_id == LeftOut.revision_id)
        .where(LeftOut.user_id == user_id, LeftOut.period == period)
        .where(Revision.state != State.RETIRED, ~OUTRANKED)
        .order_by(Revision.servable.desc(), Revision.id.desc())
        .limit(ceil(percent / percent_for(1)))
    ).all()
    if revision_ids:
        _pay(user_id, period, revision_ids)
    return bool(revision_ids)


def _pay(user_id: int, period: str, revision_ids: Sequence[int]) -> None:
    in_month = (LeftOut.user_id == user_id, LeftOut.period == period)
    db.session.execute(delete(LeftOut).where(*in_month, LeftOut.revision_id.in_(revision_ids)))
    counting = select(Earning.barcode).where(
        Earning.user_id == user_id, Earning.period == period, ~is_left_out()
    )
    count = db.session.execute(counting.with_only_columns(func.count())).scalar_one()
    # A pass that is under way may already have decided to pay someone else for these.
    rivals = select(Earning.user_id, Earning.period, Earning.revision_id).where(
        Earning.barcode.in_(counting.correlate(None)), Earning.user_id != user_id, ~was_paid()
    )
    leave_out(rivals)

    reward = db.session.get(ContributionReward, (user_id, period))
    if reward is None:
        reward = ContributionReward(user_id=user_id, period=period, new_products=0, percent=0)
        entry = origin(user_id, period)
    else:
        entry = top_up_origin(user_id, period, count)
    added = min(100 - reward.percent, percent_for(count - reward.new_products))
    reward.new_products = count
    reward.percent += added
    db.session.add(reward)
    if added:
        ledger.grant(user_id, entry, added)
        announce(reward, entry)


def _now_counting() -> Select[int]:
    return (
        select(LeftOut.revision_id)
        .join(User, User.id == LeftOut.user_id)
        .join(Revision, Revision.id == LeftOut.revision_id)
        .join(Earning, Earning.revision_id == LeftOut.revision_id)
        .where(CAN_EARN, COUNTS)
    )

"""The e-mail that says a month has settled. It is its own job, so that settling stays quick."""

from collections import Counter
from datetime import datetime

from sqlalchemy import Select, func, select

from app.accounts.users import notify
from app.billing.currency import currency_of
from app.billing.prices import format_money, saving
from app.contributions.models import ContributionReward, Settlement
from app.contributions.periods import month_name
from app.contributions.rewards import origin
from app.core import clock
from app.core.database import db, lock
from app.core.pauses import is_paused
from app.rewards.outlook import outlook

JOB = "announce-months"
USERS_PER_TRANSACTION = 50

_UNANNOUNCED = Settlement.announced_at.is_(None)


def next_announcement() -> datetime | None:
    return db.session.scalar(select(func.min(Settlement.settled_at)).where(_UNANNOUNCED))


def announce_months(dry_run: bool = False) -> Counter[str]:
    outcomes: Counter[str] = Counter()
    due = select(Settlement).where(_UNANNOUNCED).order_by(Settlement.period)
    for settlement in db.session.scalars(due).all():
        if dry_run:
            waiting = select(func.count()).select_from(_still_to_hear(settlement).subquery())
            outcomes["announced"] += db.session.execute(waiting).scalar_one()
        else:
            while not settlement.announced_at and not is_paused(JOB):
                outcomes["announced"] += _announce_some(settlement)
    return +outcomes


def announce(reward: ContributionReward, entry_origin: str) -> None:
    """Tell a user of one ledger entry, once, and name the bill that it comes off."""
    currency, coming = currency_of(reward.user_id), outlook(reward.user_id)
    entry = next(entry for entry in coming.rewards if entry.origin == entry_origin)
    if entry.withdrawn:
        return
    notify(
        reward.user_id,
        "month_settled",
        once_key=entry_origin,
        month=month_name(reward.period),
        reward=reward,
        top_up=entry_origin != origin(reward.user_id, reward.period),
        percent=entry.percent,
        money=format_money(saving(entry.percent, currency), currency),
        billed_on=entry.invoice_dates[0] if entry.invoice_dates else None,
        bill_date=coming.bill_date_for(entry_origin),
        subscribed=coming.subscription is not None,
    )


def _announce_some(settlement: Settlement) -> int:
    lock("announcement", settlement.period)
    rewards = db.session.scalars(_still_to_hear(settlement).limit(USERS_PER_TRANSACTION)).all()
    for reward in rewards:
        announce(reward, origin(reward.user_id, reward.period))
        settlement.announced_through_user = reward.user_id
    if len(rewards) < USERS_PER_TRANSACTION:
        settlement.announced_at = clock.now()
    db.session.commit()
    return len(rewards)


def _still_to_hear(settlement: Settlement) -> Select[ContributionReward]:
    return (
        select(ContributionReward)
        .where(ContributionReward.period == settlement.period)
        .where(ContributionReward.user_id > settlement.announced_through_user)
        .order_by(ContributionReward.user_id)
    )

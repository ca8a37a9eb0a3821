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
from app.core.prepared import Prepared
from app.rewards.outlook import outlook

JOB = "announce-months"
CHUNK = 50

_UNANNOUNCED = Settlement.announced_at.is_(None)
_NEXT_DUE = Prepared(select(func.min(Settlement.settled_at)).where(_UNANNOUNCED))


def next_announcement() -> datetime | None:
    return _NEXT_DUE.value()


def announce_months() -> Counter[str]:
    """Tell one chunk of users. A whole month at once would keep every worker from other jobs."""
    oldest = select(Settlement).where(_UNANNOUNCED).order_by(Settlement.period).limit(1)
    if (settlement := db.session.scalar(oldest)) is None:
        return Counter()
    lock("announcement", settlement.period)
    rewards = db.session.scalars(_still_to_hear(settlement).limit(CHUNK)).all()
    for reward in rewards:
        announce(reward, origin(reward.user_id, reward.period))
        settlement.announced_through_user = reward.user_id
    if len(rewards) < CHUNK:
        settlement.announced_at = clock.now()
    db.session.commit()
    return +Counter(announced=len(rewards))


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


def _still_to_hear(settlement: Settlement) -> Select[ContributionReward]:
    return (
        select(ContributionReward)
        .where(ContributionReward.period == settlement.period)
        .where(ContributionReward.user_id > settlement.announced_through_user)
        .order_by(ContributionReward.user_id)
    )

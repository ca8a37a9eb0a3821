"""The earn pass: turns each finished month's products into rewards.

A month settles in two steps, and either can be run again or by two workers at once. The products
that do not count are recorded as `LeftOut`. Then the rest are counted by the database, a range of
users at a time, and each range's rewards are committed together with their ledger entries.
"""

from collections import Counter

from sqlalchemy import Select, case, func, literal, select, union_all

from app.accounts.models import User
from app.catalog.models import Revision
from app.contributions import top_ups
from app.contributions.models import (
    ContributionReward,
    Earning,
    LeftOut,
    Settlement,
    in_settled_month,
    is_left_out,
)
from app.contributions.periods import following, settles_at
from app.contributions.rewards import (
    CAN_EARN,
    COUNTS,
    OUTRANKED,
    leave_out,
    lock_rewards,
    origin_in_sql,
)
from app.core import clock
from app.core.database import db, insert
from app.core.pauses import must_break_off
from app.core.settings import settings
from app.rewards import ledger

JOB = "settle-rewards"
USERS_PER_TRANSACTION = 10_000


def settle_months(dry_run: bool = False) -> Counter[str]:
    """Settle every month that is due, then pay what was left out and has since come to count."""
    outcomes: Counter[str] = Counter()
    for period in due_periods():
        outcomes["settled"] += _count_unsettled(period) if dry_run else _settle(period)
    for user_id, period in top_ups.owed():
        if dry_run:
            outcomes["topped_up"] += 1
        elif not must_break_off(JOB):
            outcomes["topped_up"] += top_ups.top_up(user_id, period)
            db.session.commit()
    return +outcomes


def due_periods() -> list[str]:
    """The months since the first earning whose moment has come and that are not yet settled."""
    settled = set(db.session.scalars(select(Settlement.period)))
    period: str | None = db.session.scalar(select(func.min(Earning.period)))
    due = []
    while period and settles_at(period) <= clock.now():
        if period not in settled:
            due.append(period)
        period = following(period)
    return due


def _settle(period: str) -> int:
    settled = 0
    next_user = _first_contributor(period, 0)
    if next_user is not None:
        _leave_out_what_does_not_count(period)
    while next_user is not None:
        if must_break_off(JOB):
            return settled
        last_user = next_user + USERS_PER_TRANSACTION - 1
        settled += _reward_users(period, next_user, last_user)
        next_user = _first_contributor(period, last_user + 1)
    finished = insert(Settlement).values(period=period, settled_at=clock.now())
    db.session.execute(finished.on_conflict_do_nothing())
    db.session.commit()
    return settled


def _leave_out_what_does_not_count(period: str) -> None:
    lock_rewards()
    unrewarded = select(Earning.user_id, Earning.period, Earning.revision_id).where(
        ~in_settled_month(), Earning.user_id.is_not(None)
    )
    added_twice = select(Earning.barcode).group_by(Earning.barcode).having(func.count() > 1)
    # Found before the month is named, or the database would go through all its products instead.
    unservable, outranked = (
        unrewarded.where(which).cte().prefix_with("MATERIALIZED")
        for which in (
            Earning.revision_id.in_(select(Revision.id).where(~Revision.servable)),
            Earning.barcode.in_(added_twice) & OUTRANKED,
        )
    )
    cannot_earn = Earning.user_id.in_(select(User.id).where(~CAN_EARN))
    # One statement sees one instant, so it leaves at most one earning of a barcode in.
    exceptions = union_all(
        select(unservable).where(unservable.c.period == period),
        select(outranked).where(outranked.c.period == period),
        unrewarded.where(cannot_earn, Earning.period == period),
    )
    leave_out(exceptions)
    db.session.commit()


def _first_contributor(period: str, from_user: int) -> int | None:
    return db.session.scalar(
        select(func.min(Earning.user_id)).where(
            Earning.period == period, Earning.user_id >= from_user
        )
    )


def _reward_users(period: str, first: int, last: int) -> int:
    lock_rewards()
    rewards = insert(ContributionReward).from_select(
        ["user_id", "period", "new_products", "percent"], _tallies(period, first, last)
    )
    inserted = db.session.connection().execute(
        rewards.on_conflict_do_nothing(), execution_options={"preserve_rowcount": True}
    )
    ledger.grant_many(
        select(
            ContributionReward.user_id,
            origin_in_sql(ContributionReward.user_id, period),
            ContributionReward.percent,
        ).where(
            ContributionReward.user_id.between(first, last), ContributionReward.period == period
        )
    )
    db.session.commit()
    return inserted.rowcount


def _tallies(period: str, first: int, last: int) -> Select[int | None, str, int, int]:
    """Each user's earnings less their exceptions: two counts of an index, with no row joined."""
    earned, left_out = (
        select(table.user_id, func.count().label("products"))
        .where(table.period == period, table.user_id.between(first, last))
        .group_by(table.user_id)
        .subquery()
        for table in (Earning, LeftOut)
    )
    products = earned.c.products - func.coalesce(left_out.c.products, 0)
    uncapped = products * settings().percent_per_product
    percent = case((uncapped > 100, 100), else_=uncapped)
    return (
        select(earned.c.user_id, literal(period), products, percent)
        .outerjoin_from(earned, left_out, left_out.c.user_id == earned.c.user_id)
        .where(products > 0)
    )


def _count_unsettled(period: str) -> int:
    contributors = (
        select(func.count(Earning.user_id.distinct()))
        .join(Revision, Revision.id == Earning.revision_id)
        .join(User, User.id == Earning.user_id)
        .where(Earning.period == period, COUNTS, CAN_EARN)
        .where(~is_left_out(), ~in_settled_month())
    )
    return db.session.execute(contributors).scalar_one()

"""What operators see of contributions: large months before they settle, and what months cost."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import func, select

from app.accounts.models import User
from app.catalog.models import Revision, State
from app.contributions.earning import percent_for
from app.contributions.models import ContributionReward, Earning, Settlement, was_paid
from app.contributions.periods import settles_at
from app.contributions.rewards import COUNTS, OUTRANKED
from app.core.database import db
from app.core.settings import settings


@dataclass(frozen=True, slots=True)
class LargeMonth:
    user_id: int
    email: str
    period: str
    new_products: int
    percent: int
    settles_at: datetime


@dataclass(frozen=True, slots=True)
class MonthlyTotal:
    period: str
    contributors: int
    new_products: int
    # Summed over the contributors, so 100 costs one month's price.
    percent: int


def large_months(limit: int = 100) -> list[LargeMonth]:
    """The unsettled months that are worth much, largest first."""
    # As a subquery, PostgreSQL would expect a third of all earnings, and read every revision.
    last_settled = db.session.scalar(select(func.max(Settlement.period))) or ""
    products, unsettled = func.count(), Earning.period > last_settled
    large = products >= settings().large_month_products
    # Few people earn so often, and only their revisions need reading.
    keen = select(Earning.user_id).where(unsettled).group_by(Earning.period, Earning.user_id)
    rows = db.session.execute(
        select(User.id, func.coalesce(User.email, ""), Earning.period, products)
        .join_from(Earning, Revision)
        .join(User, User.id == Earning.user_id)
        .where(unsettled, Earning.user_id.in_(keen.having(large)), COUNTS)
        .group_by(User.id, Earning.period)
        .having(large)
        .order_by(products.desc(), User.id)
        .limit(limit)
    )
    return [
        LargeMonth(user_id, email, period, count, percent_for(count), settles_at(period))
        for user_id, email, period, count in rows
    ]


def held_by_reports(user_id: int) -> int:
    """How many of the user's products are unpaid because they are out of service."""
    products = (
        select(func.count())
        .join_from(Earning, Revision)
        .where(Earning.user_id == user_id, Revision.state == State.OUT_OF_SERVICE)
        .where(~was_paid(), ~OUTRANKED)
    )
    return db.session.execute(products).scalar_one()


def monthly_totals(since: str = "") -> list[MonthlyTotal]:
    """What each settled month from this period on granted, newest first."""
    reward = ContributionReward
    totals = (
        select(reward.period, func.count(), func.sum(reward.new_products), func.sum(reward.percent))
        .where(reward.period >= since)
        .group_by(reward.period)
        .order_by(reward.period.desc())
    )
    return [MonthlyTotal(*row) for row in db.session.execute(totals)]

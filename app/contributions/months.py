"""A user's months, as they see them."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import func, select

from app.billing.prices import saving
from app.catalog.models import Revision
from app.contributions import periods
from app.contributions.earning import percent_for
from app.contributions.models import Contribution, ContributionReward, Earning, in_settled_month
from app.contributions.rewards import COUNTS, origin
from app.core import clock
from app.core.database import db
from app.rewards.ledger import Standing, standings

PROVISIONAL = "provisional"
# A month that was topped up has several ledger entries. The first of these that one has stands.
STATUSES = ("earned", "applying", "withdrawn", "applied")


@dataclass(frozen=True, slots=True)
class Month:
    period: str
    new_products: int
    percent: int
    status: str

    @property
    def name(self) -> str:
        return periods.month_name(self.period)

    @property
    def settles_at(self) -> datetime:
        return periods.settles_at(self.period)

    def credit(self, currency: str) -> int:
        return saving(self.percent, currency)

    def as_json(self, currency: str) -> dict[str, object]:
        return {
            "period": self.period,
            "newProducts": self.new_products,
            "percent": self.percent,
            "creditPence": self.credit(currency),
            "status": self.status,
        }


@dataclass(frozen=True, slots=True)
class Months:
    current: Month
    history: list[Month]


def months(user_id: int) -> Months:
    """This month, and each earlier one in which something counted, newest first."""
    current = current_month(user_id)
    # In this order, a month that settles between the two reads is seen twice and never missed.
    found = [*_awaiting_settlement(user_id, current.period), *_settled(user_id)]
    earlier = {month.period: month for month in found}
    return Months(current, [earlier[period] for period in sorted(earlier, reverse=True)])


def current_month(user_id: int) -> Month:
    period = periods.period_of(clock.now())
    products = (
        select(func.count())
        .join_from(Earning, Revision)
        .where(Earning.user_id == user_id, Earning.period == period, COUNTS)
    )
    return _provisional(period, db.session.execute(products).scalar_one())


def points(user_id: int) -> int:
    total = select(func.sum(Contribution.points)).where(Contribution.user_id == user_id)
    return db.session.scalar(total) or 0


def _provisional(period: str, products: int) -> Month:
    return Month(period, products, percent_for(products), PROVISIONAL)


def _awaiting_settlement(user_id: int, before: str) -> list[Month]:
    counts = (
        select(Earning.period, func.count())
        .join(Revision)
        .where(Earning.user_id == user_id, Earning.period < before)
        .where(~in_settled_month(), COUNTS)
        .group_by(Earning.period)
    )
    return [_provisional(period, products) for period, products in db.session.execute(counts)]


def _settled(user_id: int) -> list[Month]:
    # Months first: one that settles between the two queries is then never without its entry.
    rows = db.session.scalars(
        select(ContributionReward).where(ContributionReward.user_id == user_id)
    ).all()
    rewards = standings(user_id)
    return [
        Month(row.period, row.new_products, row.percent, _status(rewards, user_id, row.period))
        for row in rows
    ]


def _status(rewards: list[Standing], user_id: int, period: str) -> str:
    prefix = origin(user_id, period)
    own = (reward for reward in rewards if reward.origin.startswith(prefix))
    return min((reward.status for reward in own), key=STATUSES.index, default="earned")

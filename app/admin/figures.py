"""The totals on the console's first page, which are also the gauges at `/metrics`."""

import json
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from dateutil.relativedelta import relativedelta
from sqlalchemy import ColumnElement, Select, extract, func, select

from app.billing.models import Customer, Subscription
from app.billing.prices import saving
from app.catalog import corrections
from app.catalog.models import Report, Revision
from app.contributions import oversight
from app.contributions.models import Earning
from app.contributions.periods import period_of, start_of
from app.contributions.rewards import ORIGIN_PREFIX
from app.core import clock, facts
from app.core.database import db
from app.core.models import Mail
from app.core.settings import settings
from app.referrals.oversight import queue_length
from app.rewards.models import LIVE, Allocation, LedgerEntry, Redemption, State
from jobs.audit import FINDINGS

MONTHS_CHARTED = 12


@dataclass(frozen=True)
class Month:
    """Costs are what was granted, in minor units at the default currency's price."""

    start: datetime
    products: int
    product_cost: int
    other_cost: int


@dataclass(frozen=True)
class Findings:
    at: datetime
    count: int
    problems: list[str]


def months() -> list[Month]:
    """Oldest first. A month's products cost nothing until it settles."""
    this_month = start_of(period_of(clock.now()))
    starts = [this_month - relativedelta(months=n) for n in reversed(range(MONTHS_CHARTED))]
    products = select(Earning.period, func.count()).group_by(Earning.period)
    products = products.where(Earning.period >= period_of(starts[0]))
    added = dict(db.session.execute(products).all())
    totals = oversight.monthly_totals(period_of(starts[0]))
    settled = {total.period: total.percent for total in totals}
    when = extract("year", LedgerEntry.granted_at), extract("month", LedgerEntry.granted_at)
    others = select(*when, func.sum(LedgerEntry.percent)).group_by(*when)
    others = others.where(
        LedgerEntry.granted_at >= starts[0], ~LedgerEntry.origin.startswith(ORIGIN_PREFIX)
    )
    granted = {(year, month): percent for year, month, percent in db.session.execute(others)}
    currency = settings().default_currency
    return [
        Month(
            start,
            added.get(period_of(start), 0),
            saving(settled.get(period_of(start), 0), currency),
            saving(granted.get((start.year, start.month), 0), currency),
        )
        for start in starts
    ]


def waiting() -> dict[str, int]:
    """How much each queue holds: the operators' own, and then the workers'."""
    now = clock.now()
    return {
        "reports": _count(Report.revision_id.distinct(), Report.closed_at.is_(None)),
        "corrections": _count(Revision.id, corrections.IS_OPEN),
        "large_months": len(oversight.large_months()),
        "referrals": queue_length(),
        "customers": _count(Customer.user_id, Customer.due_at <= now),
        "failing_customers": _count(Customer.user_id, Customer.failures > 0),
        "mail": _count(Mail.id, Mail.due_at.is_not(None)),
    }


def reward_percents() -> dict[str, int]:
    """Where every percent ever granted is now. Only withdrawn rewards are followed one by one."""
    is_withdrawn = LedgerEntry.withdrawal_reason.is_not(None)
    spent, live = _redeemed(select(Redemption.state, func.sum(Redemption.percent)))
    spent_first, coming_off = _redeemed(
        select(Redemption.state, func.sum(Allocation.percent))
        .join_from(Allocation, Redemption)
        .where(Allocation.entry_id.in_(select(LedgerEntry.id).where(is_withdrawn)))
    )
    total = func.sum(LedgerEntry.percent)
    granted, taken_back = db.session.execute(select(total, total.filter(is_withdrawn))).one()
    placed = {
        "on_the_way": live - coming_off,
        "spent": spent,
        "withdrawn": (taken_back or 0) - spent_first,
    }
    return {"banked": (granted or 0) - sum(placed.values()), **placed}


def subscriptions() -> dict[str, int]:
    by_status = select(Subscription.status, func.count()).group_by(Subscription.status)
    return dict(db.session.execute(by_status).all())


def audit_findings() -> Findings | None:
    if (stored := facts.read(FINDINGS)) is None:
        return None
    found = json.loads(stored)
    return Findings(datetime.fromisoformat(found["at"]), found["count"], found["problems"])


def _redeemed(sums: Select[State, int]) -> tuple[int, int]:
    """What is spent, and what is live. An open checkout's rewards are still in the bank."""
    on_a_subscription = sums.where(Redemption.subscription_id.is_not(None))
    by_state = Counter(dict(db.session.execute(on_a_subscription.group_by(Redemption.state)).all()))
    return by_state[State.SPENT], sum(by_state[state] for state in LIVE)


def _count(what: Any, which: ColumnElement[bool]) -> int:
    return db.session.execute(select(func.count(what)).where(which)).scalar_one()

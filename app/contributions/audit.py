"""Checks each settled month against the products below it and the ledger above it."""

from typing import Any

from sqlalchemy import Row, Select, String, cast, func, literal, select, union_all

from app.accounts.models import User
from app.contributions.models import ContributionReward, Earning, Settlement, is_left_out
from app.contributions.rewards import ORIGIN_PREFIX
from app.core.database import db
from app.rewards.models import LedgerEntry


def audit_problems() -> list[str]:
    return [
        *(
            f"User {user_id} earned {earned}% in {period}, but the ledger holds {granted}%."
            for user_id, period, earned, granted in _percents_that_differ()
        ),
        *(
            f"User {user_id} was paid for {paid} products in {period}, but {counting} count."
            for user_id, period, paid, counting in _counts_that_differ()
        ),
    ]


def _percents_that_differ() -> list[Row[int, str, int, int]]:
    reward, entry = ContributionReward, LedgerEntry
    period_starts = func.length(ORIGIN_PREFIX + cast(entry.user_id, String) + ":") + 1
    period = func.substr(entry.origin, period_starts, len("YYYY-MM"))
    return _differences(
        select(reward.user_id, reward.period, reward.percent),
        select(entry.user_id, period, entry.percent).where(entry.origin.startswith(ORIGIN_PREFIX)),
    )


def _counts_that_differ() -> list[Row[int, str, int, int]]:
    reward, finished = ContributionReward, select(Settlement.period)
    return _differences(
        # A deleted user's products no longer name them.
        select(reward.user_id, reward.period, reward.new_products)
        .join(User, User.id == reward.user_id)
        .where(reward.period.in_(finished), User.deleted_at.is_(None)),
        select(Earning.user_id, Earning.period, func.count())
        .where(Earning.period.in_(finished), Earning.user_id.is_not(None), ~is_left_out())
        .group_by(Earning.period, Earning.user_id),
    )


def _differences(
    left: Select[Any, Any, Any], right: Select[Any, Any, Any]
) -> list[Row[int, str, int, int]]:
    """Where two queries of user, month and amount add up differently, at one instant."""
    ours, theirs = left.subquery().c, right.subquery().c
    both = union_all(
        select(ours[0], ours[1], ours[2].label("ours"), literal(0).label("theirs")),
        select(theirs[0], theirs[1], literal(0), theirs[2]),
    ).subquery()
    month, sums = (both.c[0], both.c[1]), (func.sum(both.c.ours), func.sum(both.c.theirs))
    differing = select(*month, *sums).group_by(*month).having(sums[0] != sums[1]).order_by(*month)
    return list(db.session.execute(differing))

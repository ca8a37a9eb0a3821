"""What the earn pass and top-ups share: who may be paid, their lock, and names in the ledger."""

from sqlalchemy import ColumnElement, SQLColumnExpression, String, cast

from app.accounts.models import User
from app.core.database import lock

CAN_EARN = User.active & User.confirmed_at.is_not(None)

ORIGIN_PREFIX = "contribution:"


def lock_rewards() -> None:
    """Held by whatever writes a month's reward or changes which products are left out of it."""
    lock("contribution rewards", 0)


def origin(user_id: int, period: str) -> str:
    return f"{ORIGIN_PREFIX}{user_id}:{period}"


def top_up_origin(user_id: int, period: str, new_count: int) -> str:
    """A month's count only ever rises, so no two of its top-ups share one."""
    return f"{origin(user_id, period)}:{new_count}"


def period_in(entry: str) -> str | None:
    """The month that a ledger entry's origin names, if it is one of these."""
    return entry.split(":")[2] if entry.startswith(ORIGIN_PREFIX) else None


def origin_in_sql(user_id: SQLColumnExpression[int], period: str) -> ColumnElement[str]:
    return ORIGIN_PREFIX + cast(user_id, String) + f":{period}"

"""What the earn pass and top-ups share: who may be paid, their lock, and names in the ledger."""

from sqlalchemy import ColumnElement, SelectBase, SQLColumnExpression, String, cast, select
from sqlalchemy.orm import aliased

from app.accounts.models import User
from app.catalog.models import Revision
from app.contributions.models import Earning, LeftOut, was_paid
from app.core.database import db, insert, lock

CAN_EARN = User.active & User.confirmed_at.is_not(None)

ORIGIN_PREFIX = "contribution:"


_rival = aliased(Earning)
# A barcode has a second earning if it was added again while its first list was out of service. It
# pays once: whoever has been paid for it, or else the first contributor who can be.
OUTRANKED = (
    select(_rival.revision_id)
    .join(Revision, Revision.id == _rival.revision_id)
    .outerjoin(User, User.id == _rival.user_id)
    .where(_rival.barcode == Earning.barcode, _rival.revision_id != Earning.revision_id)
    .where(
        was_paid(_rival)
        | ((_rival.revision_id < Earning.revision_id) & Revision.servable & CAN_EARN)
    )
    .correlate(Earning)
    .exists()
)
# For a query of earnings joined to their revisions.
COUNTS = Revision.servable & ~OUTRANKED


def lock_rewards() -> None:
    """Held by whatever writes a month's reward or changes which products are left out of it."""
    lock("contribution rewards", 0)


def leave_out(earnings: SelectBase) -> None:
    """For a query of user id, period and revision id. The caller holds the lock, and commits."""
    statement = insert(LeftOut).from_select(["user_id", "period", "revision_id"], earnings)
    db.session.execute(statement.on_conflict_do_nothing())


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

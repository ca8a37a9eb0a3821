"""All that a user is owed, in whole percents. Callers commit."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Select, Update, bindparam, func, literal, select, true, update

from app.billing.claims import mark_due
from app.billing.models import Customer, Invoice
from app.core import clock
from app.core.database import UtcDateTime, db, insert
from app.core.errors import Refusal
from app.rewards.models import LIVE, Allocation, LedgerEntry, Redemption, State

HOLDING = (*LIVE, State.SPENT)

_HELD = (
    select(
        Allocation.entry_id,
        Allocation.percent.label("share"),
        Redemption.state,
        Redemption.subscription_id,
        Invoice.created_at.label("invoiced_at"),
    )
    .join_from(Allocation, Redemption)
    .outerjoin(Invoice, Invoice.id == Redemption.invoice_id)
    .where(Redemption.user_id == bindparam("user_id"), Redemption.state.in_(HOLDING))
    .subquery()
)
_STANDINGS = (
    select(LedgerEntry.__table__, _HELD)
    .outerjoin(_HELD, _HELD.c.entry_id == LedgerEntry.id)
    .where(LedgerEntry.user_id == bindparam("user_id"))
    .order_by(LedgerEntry.granted_at, LedgerEntry.id, _HELD.c.invoiced_at)
)


@dataclass
class Standing:
    """Where each percent of one reward is."""

    id: int
    origin: str
    percent: int
    granted_at: datetime
    withdrawal_reason: str | None
    spent: int = 0
    # In a coupon that Stripe shows for the next bill.
    on_the_way: int = 0
    # Held by an open checkout, or by a write that Stripe has yet to confirm.
    reserved: int = 0
    invoice_dates: list[datetime] = field(default_factory=list)

    @property
    def kind(self) -> str:
        """The rest of an origin may be a Stripe id, which a user never sees."""
        return self.origin.partition(":")[0]

    @property
    def unspent(self) -> int:
        return self.percent - self.spent

    @property
    def withdrawn(self) -> int:
        return 0 if self.withdrawal_reason is None else self.unspent

    @property
    def banked(self) -> int:
        """As the user sees it: what is only reserved may come to nothing, so it is still here."""
        return 0 if self.withdrawn else self.unspent - self.on_the_way

    @property
    def free(self) -> int:
        """What a new redemption may take."""
        return 0 if self.withdrawn else self.banked - self.reserved

    @property
    def status(self) -> str:
        if self.withdrawn:
            return "withdrawn"
        if self.banked:
            return "earned"
        return "applying" if self.on_the_way else "applied"


def grant(user_id: int, origin: str, percent: int) -> bool:
    """Enter a reward, unless its origin already has one. Returns whether it was new."""
    statement = insert(LedgerEntry).values(user_id=user_id, origin=origin, percent=percent)
    if db.session.scalar(statement.on_conflict_do_nothing().returning(LedgerEntry.id)) is None:
        return False
    mark_due(Customer.user_id == user_id)
    return True


def entry_id(origin: str) -> int | None:
    return db.session.scalar(select(LedgerEntry.id).where(LedgerEntry.origin == origin))


def grant_many(rewards: Select[Any, Any, Any]) -> None:
    """`grant` for every row of a query of user id, origin and percent, inside the database."""
    rows = rewards.subquery()
    # SQLite cannot parse an upsert from a query that has no WHERE.
    dated = select(*rows.c, literal(clock.now(), UtcDateTime)).where(true())
    statement = insert(LedgerEntry).from_select(
        ["user_id", "origin", "percent", "granted_at"], dated
    )
    db.session.execute(statement.on_conflict_do_nothing())
    mark_due(Customer.user_id.in_(select(rows.c[0])))


def withdraw(origin: str, reason: str) -> None:
    """Take back what is unspent of a reward. The apply pass takes it off Stripe if it is there."""
    if not reason.strip():
        raise Refusal("reason_required", "Say why the reward is withdrawn.")
    withdrawing = _withdrawing(reason.strip()).where(LedgerEntry.origin == origin)
    user_id = db.session.scalar(withdrawing.returning(LedgerEntry.user_id))
    if user_id is None:
        raise Refusal("no_such_reward", "There is no such reward.", 404)
    mark_due(Customer.user_id == user_id)


def withdraw_all(user_id: int, reason: str) -> None:
    db.session.execute(_withdrawing(reason).where(LedgerEntry.user_id == user_id))
    mark_due(Customer.user_id == user_id)


def _withdrawing(reason: str) -> Update:
    """A reward keeps the reason for which it was first withdrawn."""
    first_reason = func.coalesce(LedgerEntry.withdrawal_reason, reason)
    return update(LedgerEntry).values(withdrawal_reason=first_reason)


def standings(user_id: int) -> list[Standing]:
    """Every reward that the user has been granted, oldest first, read in one query."""
    found: dict[int, Standing] = {}
    for row in db.session.execute(_STANDINGS, {"user_id": user_id}):
        reward = Standing(row.id, row.origin, row.percent, row.granted_at, row.withdrawal_reason)
        reward = found.setdefault(row.id, reward)
        if row.state is State.SPENT:
            reward.spent += row.share
            reward.invoice_dates.append(row.invoiced_at)
        elif row.state is State.ATTACHED and row.subscription_id:
            reward.on_the_way += row.share
        elif row.state:
            reward.reserved += row.share
    return list(found.values())


def held_percent() -> ColumnElement[int]:
    """For a query of ledger entries: how much of each is spent or held by a live redemption."""
    return (
        select(func.coalesce(func.sum(Allocation.percent), 0))
        .join_from(Allocation, Redemption)
        .where(Allocation.entry_id == LedgerEntry.id, Redemption.state.in_(HOLDING))
        .scalar_subquery()
    )

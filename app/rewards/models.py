from datetime import datetime
from enum import StrEnum

from sqlalchemy import CheckConstraint, ForeignKey, Index, text
from sqlalchemy.orm import Mapped, mapped_column

from app.core import clock
from app.core.database import Model


class State(StrEnum):
    # Live: the redemption holds its rewards, and may yet reach an invoice.
    SENDING = "sending"
    ATTACHED = "attached"
    # A finalised invoice shows it taking something off.
    SPENT = "spent"
    # Closed: the rewards are back in the bank.
    NO_TRACE = "no_trace"
    GONE = "gone"
    VOIDED = "voided"


LIVE = (State.SENDING, State.ATTACHED)
_IS_LIVE = text("state IN ('sending', 'attached')")


class LedgerEntry(Model):
    """A reward. It has no status: where its percents are follows from its allocations."""

    __tablename__ = "ledger_entries"
    __table_args__ = (CheckConstraint("percent BETWEEN 1 AND 100", name="percent"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    origin: Mapped[str] = mapped_column(unique=True)
    percent: Mapped[int]
    granted_at: Mapped[datetime] = mapped_column(default=clock.now)
    # Set when whatever is unspent has been withdrawn.
    withdrawal_reason: Mapped[str | None]


class Redemption(Model):
    """One try at putting one coupon on one invoice."""

    __tablename__ = "redemptions"
    __table_args__ = (
        Index(
            "one_live_redemption",
            "user_id",
            unique=True,
            sqlite_where=_IS_LIVE,
            postgresql_where=_IS_LIVE,
        ),
        CheckConstraint("0 <= percent AND percent <= coupon AND coupon <= 100", name="percent"),
        # The id is an idempotency key, so SQLite must never hand it out twice.
        {"sqlite_autoincrement": True},
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    state: Mapped[State]
    # What it takes from the bank, and the coupon's percent, which is 100 if the rest is too small.
    percent: Mapped[int]
    coupon: Mapped[int]
    checkout_session_id: Mapped[str | None]
    subscription_id: Mapped[str | None]
    discount_id: Mapped[str | None]
    # The last invoice that we knew of when it was opened. Only a later one can carry it.
    after_invoice: Mapped[int]
    invoice_id: Mapped[int | None] = mapped_column(ForeignKey("invoices.id"), unique=True)
    opened_at: Mapped[datetime] = mapped_column(default=clock.now)
    closed_at: Mapped[datetime | None]

    @property
    def key(self) -> str:
        return f"reward:{self.id}"

    @property
    def awaits_checkout(self) -> bool:
        return self.state in LIVE and self.subscription_id is None


class Allocation(Model):
    """How much of one reward a redemption took."""

    __tablename__ = "allocations"
    __table_args__ = (CheckConstraint("percent > 0", name="percent"),)

    redemption_id: Mapped[int] = mapped_column(ForeignKey("redemptions.id"), primary_key=True)
    entry_id: Mapped[int] = mapped_column(
        ForeignKey("ledger_entries.id"), primary_key=True, index=True
    )
    percent: Mapped[int]

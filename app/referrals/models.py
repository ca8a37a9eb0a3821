from datetime import date, datetime
from enum import StrEnum
from typing import TypedDict

from sqlalchemy import JSON, CheckConstraint, ForeignKey, Index, Text, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from app.core import clock
from app.core.database import Model
from app.referrals.timeline import Window, window_after

SPONSOR_ORIGIN = "referral_sponsor:"
REFEREE_ORIGIN = "referral_referee:"
VOUCHER_ORIGIN = "voucher:"
VOUCHER_PERCENT = 100


class State(StrEnum):
    SIGNED_UP = "signed_up"
    # Paid for, and either too young to check or failing a check.
    PENDING = "pending"
    # Neither of these lapses. Each waits for an operator.
    WAITING = "waiting"
    MISSED = "missed"
    VALIDATED = "validated"
    GIVEN_UP = "given_up"
    REFUSED = "refused"


class Decider(StrEnum):
    DAILY_JOB = "daily job"
    MISSED_RUN = "missed run"
    OPERATOR = "operator"
    DELETION = "account deletion"
    RECOVERY = "recovery"


class Check(TypedDict):
    name: str
    # Which moment it looks at.
    reads: str
    result: str
    # Why it did not pass.
    reason: str | None


class ReferralCode(Model):
    __tablename__ = "referral_codes"

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    code: Mapped[str] = mapped_column(unique=True)


class Referral(Model):
    """A user who signed up with a sponsor. The row is also the queue entry for its next check."""

    __tablename__ = "referrals"
    __table_args__ = (
        CheckConstraint("sponsor_id <> referee_id", name="two_people"),
        Index(None, "sponsor_id", "state"),
        Index(None, "state", "first_check_on"),
        Index(None, "due_at", "paid_at", "id"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    sponsor_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    referee_id: Mapped[int] = mapped_column(ForeignKey("users.id"), unique=True)
    state: Mapped[State] = mapped_column(default=State.SIGNED_UP)
    created_at: Mapped[datetime] = mapped_column(default=clock.now)

    # The terms on the day of signing up.
    sponsor_percent: Mapped[int]
    referee_percent: Mapped[int]
    first_check_days: Mapped[int]
    give_up_days: Mapped[int]

    # The payment: the referee's first invoice on which money arrived, and when it was settled.
    invoice_id: Mapped[int | None] = mapped_column(ForeignKey("invoices.id"), unique=True)
    paid_at: Mapped[datetime | None]
    first_check_on: Mapped[date | None]

    # Set each morning. A worker takes the row by postponing it, which is also its retry.
    due_at: Mapped[datetime | None]
    # The last day on which the checks ran to the end.
    checked_on: Mapped[date | None]
    # Kept if an operator refuses it afterwards: a referee validates once, ever.
    validated_at: Mapped[datetime | None]

    @property
    def window(self) -> Window:
        """For a referral that has its payment."""
        assert self.paid_at is not None
        return window_after(self.paid_at, self.first_check_days, self.give_up_days)

    @property
    def had_last_check(self) -> bool:
        return self.checked_on == self.window.last_day


class Decision(Model):
    """What was decided about a referral on one occasion, and on what grounds."""

    __tablename__ = "referral_decisions"

    id: Mapped[int] = mapped_column(primary_key=True)
    referral_id: Mapped[int] = mapped_column(ForeignKey("referrals.id"), index=True)
    outcome: Mapped[State]
    decider: Mapped[Decider]
    reason: Mapped[str] = mapped_column(Text)
    # A decision that runs no checks, such as giving up, repeats the last that were run.
    checks: Mapped[list[Check]] = mapped_column(JSON)
    decided_at: Mapped[datetime] = mapped_column(default=clock.now)


class Voucher(Model):
    """A free month for reaching a tier. It has no status: that is its use's, in the ledger."""

    __tablename__ = "vouchers"
    # The id is its use's origin, so SQLite must never hand it out twice.
    __table_args__ = (UniqueConstraint("user_id", "tier"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    tier: Mapped[int]
    created_at: Mapped[datetime] = mapped_column(default=clock.now)
    deleted_at: Mapped[datetime | None]
    deletion_reason: Mapped[str | None] = mapped_column(Text)

    @property
    def origin(self) -> str:
        return f"{VOUCHER_ORIGIN}{self.id}"

from datetime import datetime

from sqlalchemy import CheckConstraint, ColumnElement, ForeignKey, Index, exists
from sqlalchemy.orm import Mapped, mapped_column

from app.catalog.models import Revision
from app.contributions.earning import Reason
from app.core.database import Model


class Contribution(Model):
    """A receipt that has been used, and the answer that it got."""

    __tablename__ = "contributions"
    __table_args__ = (Index(None, "user_id", "barcode"),)

    receipt_id: Mapped[str] = mapped_column(primary_key=True)
    # None for an anonymous device.
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    barcode: Mapped[str]
    # A confident read of a barcode for which we held nothing servable, whether or not it earned.
    filled_gap: Mapped[bool]
    reason: Mapped[Reason]
    points: Mapped[int]
    saved_at: Mapped[datetime]

    def as_json(self) -> dict[str, object]:
        return {
            "barcode": self.barcode,
            "earned": self.reason.earned,
            "reason": self.reason,
            "message": self.reason.message,
            "points": self.points,
        }


class Earning(Model):
    """A product that counts towards its contributor's month, unless it is `LeftOut`."""

    __tablename__ = "earnings"
    __table_args__ = (
        Index(None, "period", "user_id"),
        Index(None, "user_id", "period", "earned_at"),
    )

    revision_id: Mapped[int] = mapped_column(
        ForeignKey(Revision.id), primary_key=True, autoincrement=False
    )
    # None once its user is deleted. The row stays only if it was paid, to show that it was.
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    barcode: Mapped[str] = mapped_column(index=True)
    period: Mapped[str]
    earned_at: Mapped[datetime]


class LeftOut(Model):
    """An earning that did not count at settlement, or whose barcode a top-up paid to another.

    Only these exceptions are written, so settling a month does not rewrite every product in it.
    The row goes if the product comes to count.
    """

    __tablename__ = "left_out_earnings"
    __table_args__ = ({"sqlite_with_rowid": False},)

    user_id: Mapped[int] = mapped_column(primary_key=True)
    period: Mapped[str] = mapped_column(primary_key=True)
    revision_id: Mapped[int] = mapped_column(primary_key=True)


class LabelKey(Model):
    """Files an earning under one of its text's `likeness.keys`."""

    __tablename__ = "label_keys"
    __table_args__ = ({"sqlite_with_rowid": False},)

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    key: Mapped[int] = mapped_column(primary_key=True)
    revision_id: Mapped[int] = mapped_column(ForeignKey(Revision.id), primary_key=True)


class ContributionReward(Model):
    """One user's settled month. It names no product."""

    __tablename__ = "contribution_rewards"
    __table_args__ = (
        CheckConstraint("new_products > 0 AND percent BETWEEN 1 AND 100", name="amounts"),
        {"sqlite_with_rowid": False},
    )

    # The ledger entry that is committed with this row has the foreign key. A second check of the
    # same user would double the cost of writing it.
    user_id: Mapped[int] = mapped_column(primary_key=True)
    period: Mapped[str] = mapped_column(primary_key=True)
    new_products: Mapped[int]
    percent: Mapped[int]


class Settlement(Model):
    """A month that the earn pass has finished, and how far its e-mails have got."""

    __tablename__ = "settlements"

    period: Mapped[str] = mapped_column(primary_key=True)
    settled_at: Mapped[datetime]
    announced_through_user: Mapped[int] = mapped_column(default=0)
    announced_at: Mapped[datetime | None]


def in_settled_month(earning: type[Earning] = Earning) -> ColumnElement[bool]:
    """Whether an earning's user has a reward for the earning's month."""
    return exists().where(
        ContributionReward.user_id == earning.user_id, ContributionReward.period == earning.period
    )


def is_left_out(earning: type[Earning] = Earning) -> ColumnElement[bool]:
    return exists().where(
        LeftOut.user_id == earning.user_id,
        LeftOut.period == earning.period,
        LeftOut.revision_id == earning.revision_id,
    )


def was_paid(earning: type[Earning] = Earning) -> ColumnElement[bool]:
    return earning.user_id.is_(None) | (in_settled_month(earning) & ~is_left_out(earning))

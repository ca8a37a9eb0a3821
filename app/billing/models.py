from datetime import datetime
from typing import NotRequired, TypedDict

from sqlalchemy import JSON, ColumnElement, ForeignKey
from sqlalchemy.ext.hybrid import hybrid_property
from sqlalchemy.orm import Mapped, mapped_column

from app.core import clock
from app.core.database import Model, sparse_index

ENDED = ("canceled", "incomplete_expired")
# While Stripe is still retrying a failed payment, the subscriber keeps Premium.
RUNNING = ("active", "trialing", "past_due")
UNPAID = ("open", "uncollectible")


class Discount(TypedDict):
    id: str
    coupon: str | None
    # In minor units: what it took off an invoice, or would take off a subscription's next one.
    amount: int
    # It is the customer's, and applies only while the subscription has none of its own.
    inherited: NotRequired[bool]


class Customer(Model):
    """A user who has been to checkout. The row is also the queue entry and lease for their work."""

    __tablename__ = "customers"
    # Given a full index, SQLite looks for due work by going through everyone who has no lease.
    __table_args__ = (sparse_index("customers", "lease_until"),)

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    stripe_id: Mapped[str | None] = mapped_column(unique=True)
    livemode: Mapped[bool] = mapped_column(default=False)
    # The address that Stripe was last given. Empty if we have erased it and Stripe has yet to.
    email: Mapped[str | None]

    due_at: Mapped[datetime | None] = mapped_column(index=True)
    lease_until: Mapped[datetime | None]
    lease_token: Mapped[str | None]
    failures: Mapped[int] = mapped_column(default=0)

    # Events about money count up the first; a reading of the invoices brings the second level.
    invoice_changes: Mapped[int] = mapped_column(default=0)
    invoice_changes_read: Mapped[int] = mapped_column(default=0)
    # The last write whose reply we stored. The event that it causes has nothing new to say.
    answered_key: Mapped[str | None]


class Subscription(Model):
    __tablename__ = "subscriptions"

    id: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    status: Mapped[str]
    currency: Mapped[str]
    # One period's price, before discounts.
    amount: Mapped[int]
    monthly: Mapped[bool]
    collecting: Mapped[bool]
    created_at: Mapped[datetime]
    period_end: Mapped[datetime] = mapped_column(index=True)
    # When a scheduled cancellation takes effect.
    ends_at: Mapped[datetime | None]
    # Its own discounts in order, after the customer's if it has none but rewards.
    discounts: Mapped[list[Discount]] = mapped_column(JSON)
    stamp: Mapped[str | None]

    @hybrid_property
    def ended(self) -> bool:
        return self.status in ENDED

    @ended.inplace.expression
    @classmethod
    def _ended(cls) -> ColumnElement[bool]:
        return cls.status.in_(ENDED)

    @hybrid_property
    def bills_again(self) -> bool:
        """Whether another monthly bill is coming. An end date may lie beyond it."""
        outlasts = self.ends_at is None or self.ends_at > self.period_end
        return self.status in RUNNING and self.monthly and self.collecting and outlasts

    @bills_again.inplace.expression
    @classmethod
    def _bills_again(cls) -> ColumnElement[bool]:
        outlasts = cls.ends_at.is_(None) | (cls.ends_at > cls.period_end)
        return cls.status.in_(RUNNING) & cls.monthly & cls.collecting & outlasts

    @hybrid_property
    def renews(self) -> bool:
        """Whether monthly bills are coming with no end in sight."""
        return self.bills_again and self.ends_at is None

    @renews.inplace.expression
    @classmethod
    def _renews(cls) -> ColumnElement[bool]:
        return cls.bills_again & cls.ends_at.is_(None)


class Invoice(Model):
    __tablename__ = "invoices"

    # Rises in the order in which we learn of invoices, which needs no clock to agree with Stripe's.
    id: Mapped[int] = mapped_column(primary_key=True)
    stripe_id: Mapped[str] = mapped_column(unique=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    subscription_id: Mapped[str | None] = mapped_column(index=True)
    status: Mapped[str]
    reason: Mapped[str | None]
    currency: Mapped[str]
    total: Mapped[int]
    credited: Mapped[int]
    discounts: Mapped[list[Discount]] = mapped_column(JSON)
    url: Mapped[str | None]
    created_at: Mapped[datetime]


class Payment(Model):
    """Money that really arrived for an invoice, and what it was paid with at the time."""

    __tablename__ = "payments"

    charge_id: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    invoice_id: Mapped[int] = mapped_column(ForeignKey("invoices.id"), index=True)
    amount: Mapped[int]
    paid_at: Mapped[datetime]
    # A keyed hash of the card or bank account. Wallets may not reveal one.
    method_hash: Mapped[str | None] = mapped_column(index=True)
    refunded: Mapped[int]
    disputed: Mapped[bool]


class StripeEvent(Model):
    """The inbox. Only the id matters: an event is a prompt to read Stripe again."""

    __tablename__ = "stripe_events"

    id: Mapped[str] = mapped_column(primary_key=True)
    type: Mapped[str]
    received_at: Mapped[datetime] = mapped_column(default=clock.now, index=True)

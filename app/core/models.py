from datetime import datetime

from sqlalchemy import JSON, ForeignKey, Index, Text
from sqlalchemy.orm import Mapped, mapped_column

from app.core import clock
from app.core.database import Model


class Mail(Model):
    """An e-mail in the outbox. It is written in the transaction that gives cause for it."""

    __tablename__ = "mail"
    __table_args__ = (Index(None, "urgent", "due_at"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    once_key: Mapped[str | None] = mapped_column(unique=True)
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"), index=True)
    recipient: Mapped[str]
    subject: Mapped[str]
    body: Mapped[str] = mapped_column(Text)
    created_at: Mapped[datetime] = mapped_column(default=clock.now)
    due_at: Mapped[datetime | None] = mapped_column(index=True)
    # Someone is waiting for it, so it goes ahead of a month's announcements.
    urgent: Mapped[bool] = mapped_column(default=False)
    attempts: Mapped[int] = mapped_column(default=0)
    sent_at: Mapped[datetime | None]


class Alert(Model):
    """Something that an operator must look at."""

    __tablename__ = "alerts"

    id: Mapped[int] = mapped_column(primary_key=True)
    once_key: Mapped[str] = mapped_column(unique=True)
    message: Mapped[str] = mapped_column(Text)
    raised_at: Mapped[datetime] = mapped_column(default=clock.now)
    announced_at: Mapped[datetime | None] = mapped_column(index=True)


class JobRecord(Model):
    """When a job last ran, how it went, and whether it may run."""

    __tablename__ = "job_records"

    name: Mapped[str] = mapped_column(primary_key=True)
    paused_at: Mapped[datetime | None]
    # Every scheduled time up to this one has been served.
    served_until: Mapped[datetime] = mapped_column(default=clock.now)
    # A scheduled run holds this while it works, and leaves it standing if it fails or dies.
    not_before: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]
    outcomes: Mapped[dict[str, int]] = mapped_column(JSON, default=dict)
    error: Mapped[str | None]


class Fact(Model):
    """A single value that belongs to this installation, such as how far the sweep has read."""

    __tablename__ = "facts"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str] = mapped_column(Text)

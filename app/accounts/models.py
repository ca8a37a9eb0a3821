from datetime import datetime
from uuid import uuid4

from flask_security import UserMixin
from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from app.core import clock
from app.core.database import Model


class User(Model, UserMixin):  # type: ignore[misc]
    """Someone who has signed up. With a confirmed address they have an account, and can earn.

    A deleted user keeps an empty row, so that the ledger and payment history stay whole.
    """

    __tablename__ = "users"

    id: Mapped[int] = mapped_column(primary_key=True)
    email: Mapped[str | None] = mapped_column(unique=True)
    password: Mapped[str | None]
    # Sessions name this and not the id, so changing it signs the user out everywhere.
    fs_uniquifier: Mapped[str] = mapped_column(unique=True, default=lambda: uuid4().hex)
    # False once suspended or deleted.
    active: Mapped[bool] = mapped_column(default=True)
    operator: Mapped[bool] = mapped_column(default=False)
    currency: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(default=clock.now)
    confirmed_at: Mapped[datetime | None]
    deleted_at: Mapped[datetime | None]

    roles = ()


class ApiToken(Model):
    __tablename__ = "api_tokens"

    id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    name: Mapped[str]
    digest: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[datetime] = mapped_column(default=clock.now)


class Device(Model):
    """A browser or program that uses Munchable without signing up."""

    __tablename__ = "devices"

    id: Mapped[int] = mapped_column(primary_key=True)
    # None once revoked.
    digest: Mapped[str | None] = mapped_column(unique=True)
    created_at: Mapped[datetime] = mapped_column(default=clock.now)

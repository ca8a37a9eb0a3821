"""Health data. Every row hangs off a profile, and a profile exists only with consent."""

from datetime import datetime

from sqlalchemy import JSON, CheckConstraint, ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from app.core import clock
from app.core.database import Model

# The name of the profile that describes its owner.
OWN = ""


class Profile(Model):
    """What to check for one person: a user, a device, or someone in a user's household."""

    __tablename__ = "profiles"
    __table_args__ = (
        UniqueConstraint("user_id", "name"),
        CheckConstraint("(user_id IS NULL) <> (device_id IS NULL)", name="one_owner"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    device_id: Mapped[int | None] = mapped_column(ForeignKey("devices.id"), unique=True)
    name: Mapped[str] = mapped_column(default=OWN)
    conditions: Mapped[list[str]] = mapped_column(JSON, default=list)
    avoid: Mapped[list[str]] = mapped_column(JSON, default=list)
    tolerated: Mapped[list[str]] = mapped_column(JSON, default=list)
    keeps_history: Mapped[bool] = mapped_column(default=True)
    consented_at: Mapped[datetime] = mapped_column(default=clock.now)


class Scan(Model):
    """The last time that someone checked a product. Its verdict is worked out afresh."""

    __tablename__ = "scans"
    __table_args__ = (Index(None, "profile_id", "scanned_at", "barcode"),)

    profile_id: Mapped[int] = mapped_column(
        ForeignKey("profiles.id", ondelete="CASCADE"), primary_key=True
    )
    barcode: Mapped[str] = mapped_column(primary_key=True)
    scanned_at: Mapped[datetime]


class SavedProduct(Model):
    """A product whose recipe someone wants watched."""

    __tablename__ = "saved_products"

    profile_id: Mapped[int] = mapped_column(
        ForeignKey("profiles.id", ondelete="CASCADE"), primary_key=True
    )
    barcode: Mapped[str] = mapped_column(primary_key=True)
    # The recipe that its owner knows, which later ones are compared with.
    revision_id: Mapped[int] = mapped_column(ForeignKey("revisions.id"))
    # Revisions up to these ids are no longer news, on a page and in an e-mail.
    seen_up_to: Mapped[int]
    mailed_up_to: Mapped[int]
    saved_at: Mapped[datetime] = mapped_column(default=clock.now)

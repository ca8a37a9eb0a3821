from datetime import datetime

from sqlalchemy import BigInteger, ForeignKey, Text
from sqlalchemy.orm import Mapped, mapped_column

from app.core import clock
from app.core.database import Model

# With its id, the subject of a decision on a referral, which concerns two users.
REFERRAL_SUBJECT = "referral "


class SecondFactor(Model):
    """An operator's authenticator app. The row exists only once a code from it has been typed."""

    __tablename__ = "second_factors"

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    key: Mapped[str]
    # Sessions name this, so a reset ends them.
    enrolment: Mapped[str]
    # The time step of the last code accepted. No code works twice.
    last_step: Mapped[int] = mapped_column(BigInteger)
    failures: Mapped[int] = mapped_column(default=0)
    locked_until: Mapped[datetime | None]


class Action(Model):
    """Something that an operator did, and why."""

    __tablename__ = "operator_actions"

    id: Mapped[int] = mapped_column(primary_key=True)
    # None for a command run on the server.
    operator_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    name: Mapped[str]
    subject: Mapped[str]
    # The user whom it concerns, if one does.
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"), index=True)
    reason: Mapped[str] = mapped_column(Text)
    taken_at: Mapped[datetime] = mapped_column(default=clock.now)

"""Mails new alerts to every operator, together in one message."""

from collections import Counter
from datetime import datetime

from sqlalchemy import exists, func, select, update

from app.accounts.models import User
from app.accounts.users import notify
from app.core import clock
from app.core.database import db
from app.core.models import Alert
from app.core.prepared import Prepared

JOB = "announce-alerts"

_is_operator = User.operator & User.active
_is_new = Alert.announced_at.is_(None)
_OLDEST_NEW = Prepared(select(func.min(Alert.raised_at)).where(_is_new))


def next_due() -> datetime | None:
    """Alerts wait until there is an operator to tell."""
    oldest = _OLDEST_NEW.value()
    return oldest if oldest and db.session.scalar(select(exists().where(_is_operator))) else None


def announce() -> Counter[str]:
    operators = db.session.scalars(select(User.id).where(_is_operator)).all()
    if not operators:
        return Counter()
    claim = update(Alert).where(_is_new).values(announced_at=clock.now())
    new = sorted(db.session.execute(claim.returning(Alert.id, Alert.message)))
    for user_id in operators if new else ():
        once_key = f"alerts:{new[0].id}:{user_id}"
        notify(user_id, "alerts", once_key=once_key, urgent=True, alerts=[a.message for a in new])
    db.session.commit()
    return +Counter(announced=len(new))

"""The action log: who did what, and why."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import select

from app.accounts.models import User
from app.admin.models import Action
from app.core.database import db
from app.core.errors import Refusal

MAX_REASON_LENGTH = 500
PAGE = 100

log = logging.getLogger(__name__)


@contextmanager
def logged(
    operator_id: int | None, name: str, subject: str, reason: str, *, user_id: int | None = None
) -> Iterator[str]:
    """Gives the reason, and commits the block's work.

    Some actions commit as they go, so the line is written first and taken out if the action fails.
    A crash can leave a line with no action, and never an action with no line.
    """
    reason = " ".join(reason.split())
    if not reason:
        raise Refusal("reason_required", "Say why. Every action is logged with its reason.")
    if len(reason) > MAX_REASON_LENGTH:
        raise Refusal("reason_too_long", f"Keep the reason to {MAX_REASON_LENGTH} characters.")
    line = Action(
        operator_id=operator_id, name=name, subject=subject, user_id=user_id, reason=reason
    )
    db.session.add(line)
    db.session.commit()
    try:
        yield reason
        db.session.commit()
    except Exception:
        db.session.rollback()
        db.session.delete(line)
        db.session.commit()
        raise
    # This copy outlives a restore. It leaves out the reason, which may quote a user.
    log.info("%s %s", name, subject, extra={"fields": {"operator": operator_id, "user": user_id}})


def latest(
    *, user_id: int | None = None, before: int | None = None
) -> list[tuple[Action, str | None]]:
    """A page of actions, newest first, each with its operator's address."""
    query = select(Action, User.email).outerjoin(User, User.id == Action.operator_id)
    if user_id is not None:
        query = query.where(Action.user_id == user_id)
    if before is not None:
        query = query.where(Action.id < before)
    rows = db.session.execute(query.order_by(Action.id.desc()).limit(PAGE))
    return [(action, email) for action, email in rows]

"""Telling operators that something needs a person."""

import logging

from app.core import clock
from app.core.database import db, insert
from app.core.models import Alert

log = logging.getLogger(__name__)


def alert(topic: str, message: str) -> None:
    """Record a problem, at most once a day for each topic. The caller commits."""
    log.error("%s", message)
    once_key = f"{topic}:{clock.now().date()}"
    statement = insert(Alert).values(once_key=once_key, message=message)
    db.session.execute(statement.on_conflict_do_nothing())

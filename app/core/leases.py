"""Tables as queues. A worker takes a due row by putting it off, so a dead one's work comes back."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, select, update
from sqlalchemy.orm import InstrumentedAttribute

from app.core import clock
from app.core.database import db
from app.core.settings import settings


def lease_end() -> datetime:
    return clock.now() + timedelta(seconds=settings().lease_seconds)


def take_first(
    key: InstrumentedAttribute[int], due: ColumnElement[bool], order: Sequence[Any], **values: Any
) -> int | None:
    """Give the first due row these values in one statement, commit, and return its key.

    The values must stop it being due. Workers that ask at once each get a different row.
    """
    first = select(key).where(due).order_by(*order).limit(1).with_for_update(skip_locked=True)
    statement = update(key.class_).where(due, key == first.scalar_subquery()).values(**values)
    taken = db.session.scalar(
        statement.returning(key), execution_options={"synchronize_session": False}
    )
    db.session.commit()
    return taken

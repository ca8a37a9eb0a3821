"""The kill switch."""

from datetime import datetime

from sqlalchemy import bindparam, select

from app.core import clock, stop
from app.core.database import db, insert
from app.core.errors import Refusal
from app.core.models import JobRecord
from app.core.prepared import Prepared

_PAUSED_AT = Prepared(select(JobRecord.paused_at).where(JobRecord.name == bindparam("job")))


def is_paused(job: str) -> bool:
    return _PAUSED_AT.value(job=job) is not None


def must_break_off(job: str) -> bool:
    """A long job asks between items, so that a pause or a stop takes hold at once."""
    return stop.asked or is_paused(job)


def refuse_if_paused(job: str) -> None:
    if is_paused(job):
        raise Refusal("paused", f"{job} is paused. Resume it first.", 409)


def pause(job: str) -> None:
    _set_paused_at(job, clock.now())


def resume(job: str) -> None:
    _set_paused_at(job, None)


def _set_paused_at(job: str, moment: datetime | None) -> None:
    statement = insert(JobRecord).values(name=job, paused_at=moment)
    db.session.execute(
        statement.on_conflict_do_update(index_elements=["name"], set_={"paused_at": moment})
    )
    db.session.commit()

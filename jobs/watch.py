"""Notices overdue jobs. It needs no queue, because a dead queue is what it most has to report."""

import logging
from datetime import datetime, timedelta

from sqlalchemy.exc import DBAPIError

from app.core import clock, mail
from app.core.alerts import alert
from app.core.database import db
from app.core.settings import settings
from jobs import alerts, runner
from jobs.runner import Status

FORGOTTEN_PAUSE = timedelta(days=1)

log = logging.getLogger(__name__)


def overdue_since(status: Status, now: datetime) -> datetime | None:
    """When the job should have run, if that is too long ago. A pause excuses it for a day."""
    record, wanted = status.record, dict(status.wanted)
    if record.paused_at and now - record.paused_at < FORGOTTEN_PAUSE:
        return None
    if "backlog" in wanted and record.finished_at:
        # A long backlog is not late while its chunks keep finishing.
        wanted["backlog"] = max(wanted["backlog"], record.finished_at)
    since = min(wanted.values(), default=now)
    return since if now - since > timedelta(minutes=settings().overdue_minutes) else None


def look() -> None:
    """Raise an alert for each overdue job, and send operators their mail from this process."""
    try:
        for status in runner.statuses():
            if since := overdue_since(status, clock.now()):
                name = status.job.name
                alert(f"overdue:{name}", f"{name} has been due since {_explain(status, since)}")
        db.session.commit()
        for name in (alerts.JOB, mail.JOB):
            if (name, "backlog") in runner.due_now():
                runner.run_part(name, "backlog")
    except DBAPIError as error:
        log.warning("Overdue jobs cannot be looked for without the database: %s", error.orig)
    finally:
        db.session.remove()


def _explain(status: Status, since: datetime) -> str:
    if status.record.paused_at:
        cause = "It is paused."
    elif status.record.error:
        cause = f"Its last run failed: {status.record.error}"
    else:
        cause = "Check that Redis, the scheduler and a worker are running."
    return f"{since:%d %b %H:%M} UTC. {cause}"

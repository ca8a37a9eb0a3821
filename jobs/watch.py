"""Notices overdue jobs. It needs no queue, because a dead queue is what it most has to report."""

import logging
from datetime import datetime

from sqlalchemy.exc import DBAPIError

from app.core import clock, mail
from app.core.alerts import alert
from app.core.database import db
from jobs import alerts, runner
from jobs.status import Status, due_now, statuses

EVERY_SECONDS = 60

log = logging.getLogger(__name__)


def look() -> None:
    """Raise an alert for each overdue job, and send operators their mail from this process."""
    try:
        for status in statuses():
            if since := status.overdue_since:
                name = status.job.name
                alert(f"overdue:{name}", f"{name} has been due since {_explain(status, since)}")
        db.session.commit()
        for name in (alerts.JOB, mail.JOB):
            if (name, "backlog") in due_now():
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
    elif status.record.not_before and status.record.not_before > clock.now():
        cause = "It is still running, or its workers keep dying."
    else:
        cause = "Check that Redis, the scheduler and a worker are running."
    return f"{since:%d %b %H:%M} UTC. {cause}"

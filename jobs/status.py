"""Works out from the database when each job is due, and whether it is late."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Literal

from croniter import croniter
from sqlalchemy import select

from app.core import clock
from app.core.database import db, insert
from app.core.models import JobRecord
from app.core.settings import settings
from jobs.job import Job
from jobs.schedule import all_jobs

Part = Literal["timed", "backlog"]

FORGOTTEN_PAUSE = timedelta(days=1)

_RECORDS = select(JobRecord)


@dataclass(frozen=True)
class Status:
    job: Job
    record: JobRecord
    # When each part fell or falls due, were the job neither paused nor waiting to retry.
    wanted: dict[Part, datetime]

    @property
    def runnable(self) -> dict[Part, datetime]:
        if self.record.paused_at:
            return {}
        wait = self.record.not_before
        return {part: max(moment, wait or moment) for part, moment in self.wanted.items()}

    @property
    def next_run(self) -> datetime | None:
        return min(self.runnable.values(), default=None)

    @property
    def overdue_since(self) -> datetime | None:
        """When the job should have run, if that is too long ago. A pause excuses it for a day."""
        record, wanted, now = self.record, dict(self.wanted), clock.now()
        if record.paused_at and now - record.paused_at < FORGOTTEN_PAUSE:
            return None
        if "backlog" in wanted and record.finished_at:
            # A long backlog is not late while its chunks keep finishing.
            wanted["backlog"] = max(wanted["backlog"], record.finished_at)
        since = min(wanted.values(), default=now)
        return since if now - since > timedelta(minutes=settings().overdue_minutes) else None


def ensure_records() -> None:
    """A job that has no record gets one, and its schedule starts now."""
    rows = [{"name": job.name} for job in all_jobs()]
    db.session.execute(insert(JobRecord).on_conflict_do_nothing(), rows)
    db.session.commit()


def statuses() -> list[Status]:
    jobs = all_jobs()
    records = {record.name: record for record in db.session.scalars(_RECORDS)}
    if any(job.name not in records for job in jobs):
        ensure_records()
        return statuses()
    return [Status(job, records[job.name], dict(_wanted(job, records[job.name]))) for job in jobs]


def next_due() -> datetime | None:
    return min(filter(None, (status.next_run for status in statuses())), default=None)


def due_now() -> list[tuple[str, Part]]:
    parts = [(s.job.name, part, moment) for s in statuses() for part, moment in s.runnable.items()]
    db.session.rollback()
    return [(name, part) for name, part, moment in parts if moment <= clock.now()]


@lru_cache(maxsize=64)
def next_time(cron: str, after: datetime) -> datetime:
    following: datetime = croniter(cron, after).get_next(datetime)
    return following


def _wanted(job: Job, record: JobRecord) -> Iterator[tuple[Part, datetime]]:
    if job.timed:
        yield "timed", next_time(job.timed.cron, record.served_until)
    if job.backlog and (moment := job.backlog.next_due()):
        yield "backlog", moment

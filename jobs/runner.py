"""Works out from the database what is due, and runs it, for RQ and for local mode."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Literal

from croniter import croniter
from sqlalchemy import select, update

from app.core import clock
from app.core.database import db, insert
from app.core.errors import Refusal
from app.core.logs import gist
from app.core.models import JobRecord
from app.core.pauses import is_paused
from app.core.settings import settings
from app.rewards import apply
from jobs.job import Job, Work
from jobs.schedule import all_jobs, job_named

Part = Literal["timed", "backlog"]

log = logging.getLogger(__name__)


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


def statuses() -> list[Status]:
    jobs = all_jobs()
    records = {record.name: record for record in db.session.scalars(select(JobRecord))}
    if new := [{"name": job.name} for job in jobs if job.name not in records]:
        db.session.execute(insert(JobRecord).on_conflict_do_nothing(), new)
        db.session.commit()
        return statuses()
    return [Status(job, records[job.name], dict(_wanted(job, records[job.name]))) for job in jobs]


def next_due() -> datetime | None:
    return min(filter(None, (status.next_run for status in statuses())), default=None)


def due_now() -> list[tuple[str, Part]]:
    parts = [(s.job.name, part, moment) for s in statuses() for part, moment in s.runnable.items()]
    db.session.rollback()
    return [(name, part) for name, part, moment in parts if moment <= clock.now()]


def run_due() -> int:
    """Run what is due in this process, until nothing is. Returns how many runs that took."""
    runs = 0
    while due := due_now():
        run_part(*due[0])
        runs += 1
    return runs


def run_part(name: str, part: Part) -> None:
    """Run a job's timed work, or one chunk of its backlog. A failure is recorded and retried."""
    job = job_named(name)
    try:
        if part == "timed" and job.timed:
            _run_timed(name, job.timed.cron, job.timed.run)
        elif job.backlog and not is_paused(name):
            _finish(name, job.backlog.run_chunk())
    except Exception as error:
        log.exception("The job %s failed", name)
        db.session.rollback()
        _record(name, error=f"{type(error).__name__}: {gist(error)}", not_before=_lease_end())


def run_now(name: str) -> Counter[str]:
    """Run the whole of a job by hand, whatever the schedule says."""
    outcomes = run_alone(name)
    if job_named(name).then_apply and not is_paused(apply.JOB):
        outcomes.update(run_alone(apply.JOB))
    return outcomes


def run_alone(name: str) -> Counter[str]:
    """The same, with no apply pass after it."""
    job = job_named(name)
    if is_paused(name):
        raise Refusal("paused", f"{name} is paused. Resume it first.", 409)
    statuses()
    outcomes = job.timed.run() if job.timed else Counter()
    while job.backlog and _is_past(job.backlog.next_due()) and not is_paused(name):
        outcomes.update(job.backlog.run_chunk())
    _finish(name, outcomes)
    return outcomes


def _run_timed(name: str, cron: str, work: Work) -> None:
    started = clock.now()
    served = db.session.get_one(JobRecord, name).served_until
    claim = update(JobRecord).where(
        JobRecord.name == name,
        JobRecord.served_until == served,
        JobRecord.paused_at.is_(None),
        JobRecord.not_before.is_(None) | (JobRecord.not_before <= started),
    )
    if _after(cron, served) > started:
        return
    claimed = db.session.scalar(claim.values(not_before=_lease_end()).returning(JobRecord.name))
    db.session.commit()
    if claimed:
        outcomes = work()
        # A pause may have cut the run short, and then its time is still owed.
        _finish(name, outcomes, served_until=served if is_paused(name) else started)


def _finish(name: str, outcomes: Counter[str], **values: object) -> None:
    if outcomes:
        log.info("%s: %s", name, dict(outcomes))
    _record(name, finished_at=clock.now(), outcomes=outcomes, error=None, not_before=None, **values)


def _record(name: str, **values: object) -> None:
    db.session.execute(update(JobRecord).where(JobRecord.name == name).values(**values))
    db.session.commit()


def _wanted(job: Job, record: JobRecord) -> Iterator[tuple[Part, datetime]]:
    if job.timed:
        yield "timed", _after(job.timed.cron, record.served_until)
    if job.backlog and (moment := job.backlog.next_due()):
        yield "backlog", moment


@lru_cache(maxsize=64)
def _after(cron: str, moment: datetime) -> datetime:
    following: datetime = croniter(cron, moment).get_next(datetime)
    return following


def _is_past(moment: datetime | None) -> bool:
    return moment is not None and moment <= clock.now()


def _lease_end() -> datetime:
    return clock.now() + timedelta(seconds=settings().lease_seconds)

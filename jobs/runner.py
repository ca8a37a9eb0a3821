"""Runs jobs and records how they went, for RQ, for local mode and by hand."""

import logging
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime

from sqlalchemy import update
from sqlalchemy.exc import DBAPIError

from app.core import clock
from app.core.database import db
from app.core.leases import lease_end
from app.core.logs import gist
from app.core.models import JobRecord
from app.core.pauses import is_paused, must_break_off, refuse_if_paused
from app.core.settings import settings
from app.rewards import apply
from jobs.job import Timed
from jobs.schedule import job_named
from jobs.status import Part, due_now, ensure_records, next_time

RENEWALS_PER_LEASE = 3

log = logging.getLogger(__name__)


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
            _run_timed(name, job.timed)
        elif job.backlog and not is_paused(name):
            _finish(name, job.backlog.run_chunk())
    except Exception as error:
        log.exception("The job %s failed", name)
        db.session.rollback()
        _record(name, error=f"{type(error).__name__}: {gist(error)}", not_before=lease_end())


def run_now(name: str) -> Counter[str]:
    """Run the whole of a job by hand, whatever the schedule says."""
    outcomes = run_alone(name)
    if job_named(name).then_apply:
        outcomes.update(apply_unless_paused())
    return outcomes


def apply_unless_paused() -> Counter[str]:
    return Counter() if is_paused(apply.JOB) else run_alone(apply.JOB)


def run_alone(name: str) -> Counter[str]:
    """Run a job by hand, with no apply pass after it."""
    job = job_named(name)
    refuse_if_paused(name)
    ensure_records()
    outcomes = job.timed.run() if job.timed else Counter()
    while job.backlog and _is_past(job.backlog.next_due()) and not must_break_off(name):
        outcomes.update(job.backlog.run_chunk())
    _finish(name, outcomes)
    return outcomes


def _run_timed(name: str, timed: Timed) -> None:
    started = clock.now()
    served = db.session.get_one(JobRecord, name).served_until
    if next_time(timed.cron, served) > started:
        return
    claim = update(JobRecord).where(
        JobRecord.name == name,
        JobRecord.served_until == served,
        JobRecord.paused_at.is_(None),
        JobRecord.not_before.is_(None) | (JobRecord.not_before <= started),
    )
    claimed = db.session.scalar(claim.values(not_before=lease_end()).returning(JobRecord.name))
    db.session.commit()
    if claimed:
        with _lease_renewed(name):
            outcomes = timed.run()
        # A pause or a stop may have cut the run short, and then its time is still owed.
        _finish(name, outcomes, served_until=served if must_break_off(name) else started)


@contextmanager
def _lease_renewed(name: str) -> Iterator[None]:
    """While this process lives, however long the work takes, no other starts it again."""
    engine, done = db.engine, threading.Event()
    record = update(JobRecord).where(JobRecord.name == name)

    def renew() -> None:
        while not done.wait(settings().lease_seconds / RENEWALS_PER_LEASE):
            # The lease is not what keeps a job safe, so losing it costs only repeated work.
            with suppress(DBAPIError), engine.begin() as connection:
                connection.execute(record.values(not_before=lease_end()))

    renewer = threading.Thread(target=renew, name=f"lease of {name}", daemon=True)
    renewer.start()
    try:
        yield
    finally:
        done.set()
        renewer.join()


def _finish(name: str, outcomes: Counter[str], **values: object) -> None:
    if outcomes:
        log.info("%s: %s", name, dict(outcomes))
    _record(name, finished_at=clock.now(), outcomes=outcomes, error=None, not_before=None, **values)


def _record(name: str, **values: object) -> None:
    db.session.execute(update(JobRecord).where(JobRecord.name == name).values(**values))
    db.session.commit()


def _is_past(moment: datetime | None) -> bool:
    return moment is not None and moment <= clock.now()

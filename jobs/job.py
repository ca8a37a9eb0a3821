"""What a job is. Its work is plain functions that are safe to repeat, and to run side by side."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime

from app.referrals.reports import Report

Work = Callable[[], Counter[str]]


@dataclass(frozen=True)
class Timed:
    """Work for one worker at set times. However many times were missed, it runs once."""

    cron: str
    run: Work


@dataclass(frozen=True)
class Backlog:
    """Rows that each fall due, which any number of workers take a chunk at a time."""

    next_due: Callable[[], datetime | None]
    run_chunk: Work


@dataclass(frozen=True)
class Job:
    name: str
    summary: str
    timed: Timed | None = None
    backlog: Backlog | None = None
    # Says what a run would do, as counts or row by row, and changes nothing.
    dry_run: Callable[[], Counter[str] | Iterator[Report]] | None = None
    # When run by hand, it is followed by the apply pass.
    then_apply: bool = False

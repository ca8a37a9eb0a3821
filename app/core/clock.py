"""The one clock. Local mode and tests move it by replacing `source`."""

import time
from collections.abc import Callable
from datetime import UTC, datetime

source: Callable[[], float] = time.time


def now() -> datetime:
    return at(source())


def at(timestamp: float) -> datetime:
    return datetime.fromtimestamp(timestamp, UTC)


def day(moment: datetime) -> str:
    """A date as pages and e-mails write it: 8 April 2027."""
    return f"{moment.day} {moment:%B %Y}"

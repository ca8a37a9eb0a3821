"""The one clock. Local mode and tests move it by replacing `source`."""

import time
from collections.abc import Callable
from datetime import UTC, datetime

source: Callable[[], float] = time.time


def now() -> datetime:
    return at(source())


def at(timestamp: float) -> datetime:
    return datetime.fromtimestamp(timestamp, UTC)

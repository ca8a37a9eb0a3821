"""The few threads on which photos are read, so that reading never crowds out a lookup."""

import ctypes
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import BoundedSemaphore
from typing import TypeVar

from app.core.errors import Refusal
from app.core.settings import settings

Result = TypeVar("Result")

NICENESS = 10

_pools: dict[int, tuple[BoundedSemaphore, ThreadPoolExecutor]] = {}


def in_a_slot(work: Callable[[], Result]) -> Result:
    """A thread cannot take its priority back, so reads have threads of their own."""
    count = settings().ocr_slots
    slots, threads = _pools.get(count) or _pools.setdefault(
        count, (BoundedSemaphore(count), ThreadPoolExecutor(count, "reader", _give_way))
    )
    if not slots.acquire(blocking=False):
        raise Refusal("busy", "We are busy reading other photos. Try again in a moment.", 503)
    try:
        return threads.submit(work).result()
    finally:
        _return_free_memory()
        slots.release()


def _give_way() -> None:
    """Let requests go before this thread and the programs that it starts."""
    if sys.platform == "linux":  # Elsewhere this would slow the whole process.
        os.nice(NICENESS)


def _return_free_memory() -> None:
    """glibc would keep what each thread has freed: a hundred megabytes, after a few photos."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)

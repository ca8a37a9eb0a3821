"""The label reader as this installation has it: its engine, its vocabulary and its few slots.

The image libraries take a while to load, so they are imported by the first read.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import BoundedSemaphore

from app.core.errors import Refusal
from app.core.settings import settings
from app.labels.read import Read


def read_photo(photo: bytes) -> Read:
    """Read the ingredient list and the statements in a photo, which stays in memory."""
    with _slot():
        from app.labels.pipeline import read_label
        from app.labels.tesseract import Tesseract

        return read_label(photo, Tesseract())


def read_barcode(photo: bytes) -> tuple[str, str]:
    """The digits of the barcode in a photo, and its symbology, such as `ean_13`."""
    with _slot():
        from app.labels.barcode import find_barcode
        from app.labels.photo import decode

        return find_barcode(decode(photo))


@contextmanager
def _slot() -> Iterator[None]:
    slots = _slots(settings().ocr_slots)
    if not slots.acquire(blocking=False):
        raise Refusal("busy", "We are reading other photos. Try again in a moment.", 503)
    try:
        yield
    finally:
        slots.release()


@cache
def _slots(count: int) -> BoundedSemaphore:
    return BoundedSemaphore(count)

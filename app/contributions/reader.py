"""The label reader as this installation has it: its engine, its vocabulary and its few slots.

The image libraries and the vocabulary take a while to load, so the first read imports them.
"""

import logging
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from threading import BoundedSemaphore, Lock
from typing import TYPE_CHECKING, TypeVar

from app.core.errors import Refusal
from app.core.settings import settings
from app.labels.models import has_models
from app.labels.read import Read

if TYPE_CHECKING:
    from app.labels.ocr.lines import Engine

Result = TypeVar("Result")

NICENESS = 10

log = logging.getLogger(__name__)
_first_use = Lock()
_pools: dict[int, tuple[BoundedSemaphore, ThreadPoolExecutor]] = {}


def read_photo(photo: bytes) -> Read:
    """Read the ingredient list and the statements in a photo, which stays in memory."""

    def read() -> Read:
        from app.contributions.food_words import FoodWords
        from app.labels.photo import decode
        from app.labels.pipeline import read_label

        pixels = decode(photo)
        with _first_use:
            engine = _engine(settings().ocr_engine, models_folder())
        return read_label(pixels, engine, FoodWords())

    return _in_a_slot(read)


def read_barcode(photo: bytes) -> tuple[str, str]:
    """The digits of the barcode in a photo, and its symbology, such as `ean_13`."""

    def read() -> tuple[str, str]:
        from app.labels.barcode import find_barcode
        from app.labels.photo import decode

        return find_barcode(decode(photo))

    return _in_a_slot(read)


def models_folder() -> Path:
    return settings().ocr_models or settings().home / "models"


@cache
def _engine(name: str | None, folder: Path) -> "Engine":
    from app.labels.ocr.tesseract import Tesseract

    if name == "tesseract":
        return Tesseract()
    if not has_models(folder):
        log.warning("No PP-OCR models in %s, so Tesseract reads. Run `munchable models`.", folder)
        return Tesseract()
    from app.labels.ocr.ppocr import PpOcr

    try:
        return PpOcr(folder)
    except Exception as error:  # ONNX, its runtime and protobuf share no narrower base.
        log.error("The PP-OCR models in %s are unusable, so Tesseract reads: %s", folder, error)
        return Tesseract()


def _in_a_slot(work: Callable[[], Result]) -> Result:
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
        slots.release()


def _give_way() -> None:
    """Let requests go before this thread and the programs that it starts."""
    if sys.platform == "linux":  # Elsewhere this would slow the whole process.
        os.nice(NICENESS)

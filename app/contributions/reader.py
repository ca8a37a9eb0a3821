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
    from app.labels.lines import Engine

Result = TypeVar("Result")

NICENESS = 10

log = logging.getLogger(__name__)
_first_use = Lock()
_pools: dict[int, tuple[BoundedSemaphore, ThreadPoolExecutor]] = {}


def read_photo(photo: bytes) -> Read:
    """Read the ingredient list and the statements in a photo, which stays in memory."""

    def read() -> Read:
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


class FoodWords:
    """The verdict engine's vocabulary. It remembers its answers, so each read has its own."""

    def __init__(self) -> None:
        from app.diet.lexicon import knows_word, recognised_share

        self.knows_word = cache(knows_word)
        self.recognised_share = cache(recognised_share)
        self.allergens = cache(_allergens)
        self.allergens_by_name = _allergens_by_name


def _allergens_by_name(text: str) -> frozenset[str]:
    from app.diet.parser import parse

    meanings = (each.meaning for node in parse(text).nodes for each in node.item.mentions)
    return frozenset(str(name) for each in meanings if each.nameable for name in each.allergens)


def _allergens(text: str) -> frozenset[str]:
    """Those named outright. A verdict also warns of look-alikes, which any prose is full of."""
    from app.diet.conditions import ALLERGENS
    from app.diet.verdicts import Evidence, Needs, Verdict, assess

    def findings(words: str, verdict: Verdict) -> set[tuple[str, str]]:
        found = assess(Evidence(words), Needs(ALLERGENS)).findings
        return {(str(each.condition), each.ingredient) for each in found if each.verdict is verdict}

    warned_of = {food for _, food in findings(text, Verdict.CAUTION)}
    named = (findings(words, Verdict.AVOID) for words in (text, *warned_of))
    return frozenset(allergen for pairs in named for allergen, _ in pairs)


@cache
def _engine(name: str | None, folder: Path) -> "Engine":
    from app.labels.tesseract import Tesseract

    if name == "tesseract":
        return Tesseract()
    if not has_models(folder):
        log.warning("No PP-OCR models in %s, so Tesseract reads. Run `munchable models`.", folder)
        return Tesseract()
    from app.labels.ppocr import PpOcr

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

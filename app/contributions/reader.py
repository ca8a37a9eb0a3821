"""The label reader as this installation has it: its engine and its vocabulary.

The image libraries and the vocabulary take a while to load, so the first read imports them.
"""

import logging
from functools import cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from app.contributions.slots import in_a_slot
from app.core.settings import settings
from app.labels.models import has_models
from app.labels.read import Read

if TYPE_CHECKING:
    from app.labels.ocr.lines import Engine

log = logging.getLogger(__name__)
_first_use = Lock()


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

    return in_a_slot(read)


def read_barcode(photo: bytes) -> tuple[str, str]:
    """The digits of the barcode in a photo, and its symbology, such as `ean_13`."""

    def read() -> tuple[str, str]:
        from app.labels.barcode import find_barcode
        from app.labels.photo import decode

        return find_barcode(decode(photo))

    return in_a_slot(read)


def models_folder() -> Path:
    return settings().ocr_models or settings().home / "models"


@cache
def _engine(name: str | None, folder: Path) -> "Engine":
    if name != "tesseract" and (engine := _pp_ocr(folder)):
        return engine
    from app.labels.ocr.tesseract import Tesseract

    return Tesseract()


def _pp_ocr(folder: Path) -> "Engine | None":
    if not has_models(folder):
        log.warning("No PP-OCR models in %s, so Tesseract reads. Run `munchable models`.", folder)
        return None
    from app.labels.ocr.ppocr import PpOcr

    try:
        return PpOcr(folder)
    except Exception as error:  # ONNX, its runtime and protobuf share no narrower base.
        log.error("The PP-OCR models in %s are unusable, so Tesseract reads: %s", folder, error)
        return None

"""`munchable read-label` and `munchable models`."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from app.contributions.reader import models_folder, read_photo
from app.core.errors import Refusal
from app.core.output import emit, json_option
from app.core.settings import settings
from app.labels.models import NAMES, fetch_models, has_models
from app.labels.read import MAX_BYTES, Read


@click.command("read-label")
@click.argument("photos", nargs=-1, required=True, metavar="PHOTO...")
@json_option
def read_label(photos: tuple[str, ...], as_json: bool) -> None:
    """Read label photos exactly as a capture does."""
    failed = 0
    with ThreadPoolExecutor(settings().ocr_slots) as threads:
        for file, outcome in zip(photos, threads.map(_outcome, photos), strict=True):
            if isinstance(outcome, Refusal):
                failed += 1
                record = {"file": file, "error": outcome.error, "message": outcome.message}
                emit(as_json, record, f"{file}: {outcome.message}")
            else:
                emit(as_json, _record(file, outcome), _report(file, outcome))
    if failed == len(photos):
        raise Refusal("nothing_read", "No label could be read.")


@click.command()
@json_option
def models(as_json: bool) -> None:
    """Fetch the label reader's models. Without them Tesseract reads, so this never fails."""
    folder, problem = models_folder(), None
    if not has_models(folder):
        try:
            if settings().ocr_models:
                raise Refusal("no_models", f"{folder} must hold {', '.join(NAMES)}")
            fetch_models(folder)
        except Refusal as refusal:
            problem = refusal.message
    ready = f"The PP-OCR models are in {folder}."
    text = f"Tesseract will read labels, less well than PP-OCR: {problem}." if problem else ready
    emit(as_json, {"ready": not problem, "folder": folder, "problem": problem}, text)


def _outcome(file: str) -> Read | Refusal:
    try:
        return read_photo(_contents(file))
    except Refusal as refusal:
        return refusal


def _contents(file: str) -> bytes:
    try:
        with Path(file).open("rb") as photo:
            return photo.read(MAX_BYTES + 1)
    except OSError as error:
        raise Refusal("unreadable_file", f"{error.strerror}.") from None


def _record(file: str, read: Read) -> dict[str, object]:
    return {
        "file": file,
        "text": read.text,
        "ingredients": read.ingredients,
        "contains": read.contains,
        "mayContain": read.may_contain,
        "confidence": read.confidence,
        "confident": read.confident,
        "advice": read.advice,
    }


def _report(file: str, read: Read) -> str:
    judgement = "confident" if read.confident else "not confident"
    return "\n  ".join([f"{file}: {judgement} ({read.confidence:.2f})", read.text, *read.advice])

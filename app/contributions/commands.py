"""`munchable read-label` and `munchable models`."""

from pathlib import Path

import click

from app.contributions.reader import read_photo
from app.core.errors import Refusal
from app.core.output import emit, json_option
from app.labels.read import MAX_BYTES, Read


@click.command("read-label")
@click.argument("photos", nargs=-1, required=True, metavar="PHOTO...")
@json_option
def read_label(photos: tuple[str, ...], as_json: bool) -> None:
    """Read label photos exactly as a capture does."""
    failed = 0
    for file in photos:
        try:
            read = read_photo(_contents(file))
        except Refusal as refusal:
            failed += 1
            record = {"file": file, "error": refusal.error, "message": refusal.message}
            emit(as_json, record, f"{file}: {refusal.message}")
        else:
            emit(as_json, _record(file, read), _report(file, read))
    if failed == len(photos):
        raise Refusal("nothing_read", "No label could be read.")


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

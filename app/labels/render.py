"""Drawing a clean label, for the demo products and for tests."""

import io
import re
from collections.abc import Callable

import numpy as np
from PIL import Image

from app.labels.pixels import text_width, write
from app.labels.text.wording import HEADINGS, fold

INK, PAPER = (35, 30, 28), (250, 246, 236)
REGULAR, BOLD = 400, 600


def render_label(text: str, *, title: str = "", width: int = 900, size: int = 30) -> bytes:
    """A JPEG of a panel that says `text`, in which each newline starts a paragraph.

    "Ingredients:" is put in front of a text that has no heading, and a full stop after one that
    has none.
    """
    margin, pitch = 2 * size, round(1.4 * size)

    def wrapped(paragraph: str, weight: int) -> list[tuple[str, int]]:
        rows = _wrap(paragraph, lambda row: text_width(row, size, weight) <= width - 2 * margin)
        return [(row, weight) for row in rows]

    text = text.strip().removesuffix(".") + "."
    if not any(re.search(rf"\b{heading}\s*:", fold(text)) for heading in HEADINGS):
        text = f"Ingredients: {text}"
    rows = [*wrapped(title, BOLD), ("", REGULAR)] if title else []
    for paragraph in text.splitlines():
        rows += wrapped(paragraph, REGULAR)

    pixels = np.full((2 * margin + pitch * len(rows), width, 3), PAPER, np.uint8)
    for number, (row, weight) in enumerate(rows):
        write(pixels, row, (margin, margin + size + number * pitch), INK, size, weight)
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=92)
    return file.getvalue()


def _wrap(paragraph: str, fits: Callable[[str], bool]) -> list[str]:
    rows: list[str] = []
    for word in paragraph.split():
        if rows and fits(longer := f"{rows[-1]} {word}"):
            rows[-1] = longer
        else:
            rows.append(word)
    return rows

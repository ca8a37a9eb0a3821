"""Drawing a clean label, for the demo products and for tests."""

import io
import re

import cv2
import numpy as np
from PIL import Image

from app.labels.photo import Pixels
from app.labels.wording import HEADINGS, fold

Colour = tuple[int, int, int]

FONT = cv2.FontFace("sans")
"""Rubik, which is built into OpenCV and has the accents of all six languages."""
REGULAR, BOLD = 400, 600


def render_label(
    text: str,
    *,
    title: str = "",
    width: int = 900,
    size: int = 30,
    ink: Colour = (35, 30, 28),
    paper: Colour = (250, 246, 236),
    image_format: str = "JPEG",
) -> bytes:
    """An image of a panel that says `text`, in which each newline starts a paragraph.

    "Ingredients:" is put in front of a text that has no heading, and a full stop after one that
    has none.
    """
    text = text.strip().removesuffix(".") + "."
    if not any(re.search(rf"\b{heading}\s*:", fold(text)) for heading in HEADINGS):
        text = f"Ingredients: {text}"
    margin, pitch = 2 * size, round(1.4 * size)
    rows = [(row, BOLD) for row in _wrap(title, width - 2 * margin, size, BOLD)]
    if rows:
        rows.append(("", REGULAR))
    for paragraph in text.splitlines():
        rows += [(row, REGULAR) for row in _wrap(paragraph, width - 2 * margin, size, REGULAR)]

    pixels: Pixels = np.full((2 * margin + pitch * len(rows), width, 3), paper, np.uint8)
    for number, (row, weight) in enumerate(rows):
        cv2.putText(pixels, row, (margin, margin + size + number * pitch), ink, FONT, size, weight)
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, image_format, quality=92)
    return file.getvalue()


def render_line(text: str, size: int = 32) -> Pixels:
    """One line of black on white, with little margin."""
    width = cv2.getTextSize((0, 0), text, (0, 0), FONT, size, REGULAR)[2]
    pixels: Pixels = np.full((size * 3 // 2, width + size, 3), 255, np.uint8)
    cv2.putText(pixels, text, (size // 2, size * 9 // 8), (0, 0, 0), FONT, size, REGULAR)
    return pixels


def _wrap(paragraph: str, width: int, size: int, weight: int) -> list[str]:
    rows: list[str] = []
    for word in paragraph.split():
        longer = f"{rows[-1]} {word}" if rows else ""
        if rows and cv2.getTextSize((0, 0), longer, (0, 0), FONT, size, weight)[2] <= width:
            rows[-1] = longer
        else:
            rows.append(word)
    return rows

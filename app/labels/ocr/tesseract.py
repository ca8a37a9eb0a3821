"""Tesseract, given each straightened line as a page of its own.

pytesseract's `image_to_*` functions would write the image to a temporary file, so the program is
fed through pipes, and pytesseract does the rest.
"""

import io
import re
import subprocess
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from PIL import Image
from pytesseract import pytesseract

from app.core.errors import Refusal
from app.labels.ocr.glyphs import find_lines
from app.labels.ocr.lines import Line, Word, unread
from app.labels.ocr.strips import Strip
from app.labels.pixels import Pixels

LANGUAGES = {"en": "eng", "fr": "fra", "de": "deu", "es": "spa", "it": "ita", "nl": "nld"}
LINE_HEIGHT, MARGIN = 48, 10
TALLER = 1.1
SECONDS = 60
MEANT = re.compile(r"[\w()]")
NOISE = " |_~\\‘“=»«"
"""What specks and the rules of a table are read as."""
SKIM_PIXELS_PER_STROKE, STUDY_PIXELS_PER_STROKE = 12.5, 15.5


class Tesseract:
    def __init__(self) -> None:
        try:
            installed = pytesseract.get_languages()
        except pytesseract.TesseractNotFoundError:
            installed = []
        self._languages = {code: name for code, name in LANGUAGES.items() if name in installed}
        if not self._languages:
            message = "Labels cannot be read: install Tesseract, or run `munchable models`."
            raise Refusal("no_reader", message, 503)
        self._first_language = next(iter(self._languages.values()))

    def detect(self, pixels: Pixels, _: float | None = None) -> list[Strip]:
        return find_lines(pixels)

    def skim(self, pixels: Pixels, strips: Sequence[Strip]) -> list[Line]:
        images = [_black_on_white(strip, pixels, SKIM_PIXELS_PER_STROKE) for strip in strips]
        return _read(images, strips, self._first_language)

    def skims_well(self, language: str) -> bool:
        return self._languages.get(language, self._first_language) == self._first_language

    def study(
        self, pixels: Pixels, strips: Sequence[Strip], languages: Sequence[str]
    ) -> list[Line]:
        names = [self._languages[code] for code in languages if code in self._languages]
        images = [_black_on_white(strip, pixels, STUDY_PIXELS_PER_STROKE) for strip in strips]
        return _read(images, strips, "+".join(names) or self._first_language)


def _black_on_white(strip: Strip, pixels: Pixels, pixels_per_stroke: float) -> Pixels:
    stretch = float(
        np.clip(
            pixels_per_stroke * strip.strokes(pixels) / (strip.span * LINE_HEIGHT / TALLER),
            0.7,
            1.7,
        )
    )
    grey = (
        replace(strip, height=strip.height * TALLER)
        .grey(pixels, LINE_HEIGHT, stretch)
        .astype(np.float32)
    )
    edge = LINE_HEIGHT // 8
    rim, middle = (
        np.r_[grey[edge // 2 : edge + 2], grey[-edge - 2 : -edge // 2]],
        grey[2 * edge : -2 * edge],
    )
    if np.median(rim) < middle.mean():
        grey = 255 - grey
    grey += 0.4 * (grey - cv2.GaussianBlur(grey, (0, 0), 3))
    window = np.ones((1, 2 * LINE_HEIGHT), np.uint8)
    paper = cv2.blur(
        cv2.dilate(np.percentile(grey, 80, axis=0)[None], window[:, : LINE_HEIGHT // 2]),
        (LINE_HEIGHT, 1),
    )
    depth = paper - grey
    ink = cv2.blur(cv2.dilate(depth[edge:-edge].max(axis=0)[None], window), (LINE_HEIGHT, 1))
    ink = np.maximum(ink, 0.5 * ink.max() + 1)
    level = np.clip((depth / ink - 0.1) / 0.85, 0, 1)
    # Bits of the lines above and below, and the rules of a table, would be read as letters.
    _, marks = cv2.connectedComponents((level > 0.4).astype(np.uint8))
    strays = np.setdiff1d(marks[[0, 1, -2, -1]], marks[2 * edge : -2 * edge])
    level[cv2.dilate(np.isin(marks, strays).astype(np.uint8), np.ones((3, 3), np.uint8)) > 0] = 0
    return np.asarray(255 - 255 * level, np.uint8)


def _read(images: Sequence[Pixels], strips: Sequence[Strip], language: str) -> list[Line]:
    if not images:
        return []
    pages = [np.pad(image, MARGIN, constant_values=255) for image in images]
    table = pytesseract.file_to_dict(_run(pages, language), "\t", -1)
    columns = (table.get(name, []) for name in ("text", "conf", "left", "width", "page_num"))
    lines: list[list[Word]] = [[] for _ in strips]
    for text, score, left, width, page in zip(*columns, strict=False):
        if (text := text.strip(NOISE)) and (score > 80 or MEANT.search(text)):
            strip, length = strips[page - 1], images[page - 1].shape[1]
            start, end = strip.at((np.array([left, left + width]) - MARGIN) / length)
            lines[page - 1].append(Word(text, min(1, score / 95), start, end, strip))
    return list(map(_with_skipped_ink, lines, images, strips))


def _with_skipped_ink(words: list[Word], image: Pixels, strip: Strip) -> Line:
    """Tesseract leaves out what it cannot read, which must count against the line."""
    if not words:
        return unread(strip)
    places = strip.at(np.linspace(0, 1, image.shape[1]))
    along = (places / strip.direction).real
    is_skipped = (image[LINE_HEIGHT // 3 : -LINE_HEIGHT // 3] < 100).any(axis=0)
    for word in words:
        start, end = (np.array([word.start, word.end]) / strip.direction).real
        is_skipped &= (along < start) | (along > end)
    inked = np.flatnonzero(is_skipped)
    runs = np.split(inked, np.flatnonzero(np.diff(inked) > LINE_HEIGHT / 2) + 1)
    long = (run for run in runs if len(run) > 0.8 * LINE_HEIGHT)
    skipped = [Word("", 0, places[run[0]], places[run[-1]], strip) for run in long]
    return tuple(sorted(words + skipped, key=lambda word: (word.start / strip.direction).real))


def _run(pages: Sequence[Pixels], language: str) -> str:
    options = f"-l {language} --psm 7 --dpi 300 -c tessedit_create_tsv=1 -c tessedit_do_invert=0"
    command = [pytesseract.tesseract_cmd, "stdin", "stdout", *options.split()]
    pipes = pytesseract.subprocess_args()
    del pipes["stdin"]
    pipes["env"] = {**pipes["env"], "OMP_THREAD_LIMIT": "1"}
    first, *rest = map(Image.fromarray, pages)
    tiff = io.BytesIO()
    first.save(tiff, "TIFF", save_all=True, append_images=rest)
    try:
        done = subprocess.run(command, input=tiff.getvalue(), timeout=SECONDS, **pipes)
    except subprocess.TimeoutExpired:
        raise Refusal("busy", "That photo took too long to read. Try again.", 503) from None
    if done.returncode:
        raise pytesseract.TesseractError(done.returncode, pytesseract.get_errors(done.stderr))
    return str(done.stdout.decode())

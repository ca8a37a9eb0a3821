"""Pages as a faultless engine would give them, to test all that comes after recognition."""

import numpy as np

from app.contributions.food_words import FoodWords
from app.labels.ocr.lines import Word
from app.labels.ocr.strips import Strip
from app.labels.pipeline import read_label

LETTER, HEIGHT, PITCH, MARGIN = 12, 26, 30, 90


class Typeset:
    """An engine that sees this text, set in monospace. "word~" is a word that it is unsure of.

    Three spaces or more part two lines that are side by side.
    """

    def __init__(self, text):
        self.lines = {}
        for number, row in enumerate(text.splitlines()):
            at = 0
            for piece in filter(None, map(str.strip, row.split("   "))):
                at = row.index(piece, at)
                self._add(piece, complex(MARGIN + at * LETTER, MARGIN + number * PITCH))
                at += len(piece)

    def _add(self, piece, start):
        strip = Strip(np.linspace(start - 8, start + len(piece) * LETTER + 8, 24), HEIGHT)
        words = []
        for text in piece.split(" "):
            end = start + len(text) * LETTER
            words.append(Word(text.strip("~"), 0.3 if "~" in text else 0.99, start, end, strip))
            start = end + LETTER
        self.lines[strip] = tuple(words)

    def detect(self, pixels, line_height=None):
        return [] if line_height else list(self.lines)

    def skims_well(self, language):
        return True

    def skim(self, pixels, strips):
        return [self.lines.get(strip, ()) for strip in strips]

    def study(self, pixels, strips, languages):
        return self.skim(pixels, strips)


def read_text(text, rows_below=4):
    height = MARGIN + (len(text.splitlines()) - 0.5 + rows_below) * PITCH
    return read_label(np.full((round(height), 1400, 3), 200, np.uint8), Typeset(text), FoodWords())

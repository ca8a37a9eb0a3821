"""PP-OCRv6 on ONNX Runtime: one network marks where the lines are, and another reads each."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from pathlib import Path
from threading import Lock

import numpy as np
import onnx

from app.labels.ocr.lines import Line, Word, unread
from app.labels.ocr.masks import find_strips
from app.labels.ocr.networks import Network, drop_unused_characters, use_integers
from app.labels.ocr.strips import Strip
from app.labels.pixels import Pixels, resized, text_width, write

log = logging.getLogger(__name__)

DETECT_AREAS = 200_000, 400_000, 900_000
"""The least, usual and most pixels that the detector is shown. Its time and memory go by these."""
BEST_LINE = 15
"""How many pixels tall the detector likes a line to be."""
LINE_HEIGHT = 48
STEP = 8
"""The recogniser gives one guess for every so many pixels of width, and its time goes by width."""
SKIM_PIXELS_PER_STROKE, STUDY_PIXELS_PER_STROKE = 9.5, 13.0
HINT_OF_A_SPACE = 0.01
PROOF = "May contain WHEAT, milk (2.5%) and sesame."


class PpOcr:
    def __init__(self, folder: Path) -> None:
        self._detector = Network((folder / "det.onnx").read_bytes())
        self._detecting = Lock()
        self._quick, self._careful = load_recognisers(
            folder / "rec.onnx", folder / "characters.txt"
        )

    def detect(self, pixels: Pixels, line_height: float | None = None) -> list[Strip]:
        height, width = pixels.shape[:2]
        least, usual, most = (min(2.0, (area / (width * height)) ** 0.5) for area in DETECT_AREAS)
        scale = min(max(least, BEST_LINE / line_height), most) if line_height else usual
        sides = (32 * min(64, max(1, round(side * scale / 32))) for side in (width, height))
        with self._detecting:  # Its working memory is most of the process's, so reads share it.
            mask = self._detector(resized(pixels, *sides))[0]
        return find_strips(mask, width, height, reach=0.4, gap=-0.25)

    def skims_well(self, _: str) -> bool:
        return True

    def skim(self, pixels: Pixels, strips: Sequence[Strip]) -> list[Line]:
        return [self._quick.read(pixels, strip, SKIM_PIXELS_PER_STROKE) for strip in strips]

    def study(self, pixels: Pixels, strips: Sequence[Strip], _: Sequence[str]) -> list[Line]:
        return [self._careful.read(pixels, strip, STUDY_PIXELS_PER_STROKE) for strip in strips]


@dataclass(frozen=True)
class Recogniser:
    network: Network
    characters: list[str]

    def read(self, pixels: Pixels, strip: Strip, pixels_per_stroke: float) -> Line:
        # Wide type is squeezed until its letters are only as far apart as the network needs.
        natural = strip.span * LINE_HEIGHT
        needed = pixels_per_stroke * strip.strokes(pixels) + 2 * STEP
        steps = max(4, round(float(np.clip(needed, 0.4 * natural, 1.4 * natural)) / STEP))
        chances = self.network(strip.cut(pixels, steps * STEP, LINE_HEIGHT))
        best, scores = chances.argmax(axis=1), chances.max(axis=1)
        printed = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
        words = []
        for is_space, run in groupby(printed, lambda step: self.characters[best[step]].isspace()):
            if not is_space:
                places = list(run)
                letters = [self.characters[best[step]] for step in places]
                spelt = [
                    step for step, letter in zip(places, letters, strict=True) if letter.isalnum()
                ]
                start, end = strip.at(np.array([places[0] - 0.3, places[-1] + 1.3]) / steps)
                seams = tuple(
                    at
                    for at, (before, after) in enumerate(pairwise(places), start=1)
                    if chances[before : after + 1, -1].max() > HINT_OF_A_SPACE
                )
                score = float(scores[spelt or places].min())
                words.append(Word("".join(letters), score, start, end, strip, seams))
        return tuple(words) or unread(strip)

    def passes_proof(self) -> bool:
        size, weight = 32, 400
        height, width = LINE_HEIGHT, text_width(PROOF, size, weight) + size
        pixels = np.full((height, width, 3), 255, np.uint8)
        write(pixels, PROOF, (size // 2, size * 9 // 8), (0, 0, 0), size, weight)
        strip = Strip(np.array([0, width]) + height / 2 * 1j, height)
        return [w.text for w in self.read(pixels, strip, STUDY_PIXELS_PER_STROKE)] == PROOF.split()


def load_recognisers(path: Path, dictionary: Path) -> tuple[Recogniser, Recogniser]:
    """A quick recogniser and a careful one, or the file as it is if the rewrites do not suit it."""
    characters = ["", *dictionary.read_text("utf-8-sig").rstrip("\n").split("\n"), " "]
    model = onnx.load(path)
    try:
        european = drop_unused_characters(model, characters)
        careful = Recogniser(Network(model.SerializeToString()), european)
        use_integers(model)
        quick = Recogniser(Network(model.SerializeToString()), european)
        if careful.passes_proof() and quick.passes_proof():
            return quick, careful
    except Exception:  # ONNX Runtime's errors share no narrower base.
        log.debug("Rewriting %s failed", path, exc_info=True)
    plain = Recogniser(Network(path.read_bytes()), characters)
    if not plain.passes_proof():
        raise ValueError("rec.onnx and characters.txt do not read a sample line")
    log.warning("%s cannot be sped up, so labels will take longer to read.", path)
    return plain, plain

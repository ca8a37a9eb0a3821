"""Reading every line in a photo the right way up, with either engine."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from app.core.errors import Refusal
from app.labels.lines import Engine, Line, legibility
from app.labels.photo import Pixels
from app.labels.strips import Strip

MOST_PRINT = 6000
"""The length of all lines together, in line heights: about 12,000 letters."""
TINY = 1 / 58
"""A line height, as a share of the photo's mean side."""
SLANTED = math.radians(9)
SAMPLE = 2
SURELY_UPRIGHT, MAYBE_UPSIDE_DOWN = 0.8, 0.5


def scan(pixels: Pixels, engine: Engine) -> list[Line]:
    strips = sorted(_detect(pixels, engine), key=lambda strip: strip.span, reverse=True)
    if sum(strip.span for strip in strips) > MOST_PRINT:
        message = "There is too much print in that photo. Move closer to the ingredients."
        raise Refusal("no_ingredients", message)
    across = [strip for strip in strips if abs(strip.direction.real) > 0.7]
    down = [strip for strip in strips if strip not in across]
    lines = _read_upright(pixels, engine, [strip.towards(1) for strip in across])
    return lines + _read_upright(pixels, engine, [strip.towards(1j) for strip in down])


def better(first: Line, second: Line) -> Line:
    """The better of two reads of one line, by the engine's scores and never by what it says."""
    return max(first, second, key=_worth)


def _read_upright(pixels: Pixels, engine: Engine, strips: Sequence[Strip]) -> list[Line]:
    """Strips that run one way. The longest say which way up most are, and odd ones are tried."""
    sample, rest = strips[:SAMPLE], strips[SAMPLE:]
    lines = engine.skim(pixels, sample)
    if any(legibility(line) < SURELY_UPRIGHT for line in lines[:1]):
        turned = engine.skim(pixels, [strip.flipped() for strip in sample])
        if sum(map(_worth, turned)) > sum(map(_worth, lines)):
            rest = [strip.flipped() for strip in rest]
        lines = list(map(better, lines, turned))

    others = dict(zip(rest, engine.skim(pixels, rest), strict=True))
    odd = [s for s in rest if legibility(others[s]) < MAYBE_UPSIDE_DOWN and s.span > 5]
    for strip, line in zip(odd, engine.skim(pixels, [s.flipped() for s in odd]), strict=True):
        if legibility(line) > SURELY_UPRIGHT:
            others[strip] = better(others[strip], line)
    return [*lines, *others.values()]


def _worth(line: Line) -> float:
    # By letters, so that a read which leaves out the hard words does not win.
    return sum(len(word.text) * word.score for word in line)


def _detect(pixels: Pixels, engine: Engine) -> list[Strip]:
    """Detectors merge and break lines that are tiny or not level, so those get a second look."""
    strips = engine.detect(pixels)
    tiny = TINY * math.sqrt(pixels.shape[0] * pixels.shape[1])
    long = [strip for strip in strips if strip.span > 5]
    if not long:
        return max(strips, engine.detect(pixels, tiny / 2), key=len)
    line_height = float(np.percentile([strip.height for strip in long], 20))
    level = np.exp(0.5j * np.angle(sum((strip.direction * strip.span) ** 2 for strip in long)))
    if line_height > tiny and abs(np.angle(level)) < SLANTED:
        return strips

    points = np.concatenate([strip.spine for strip in strips]) / level
    margin = 5 * line_height * (1 + 1j)
    corner = complex(points.real.min(), points.imag.min()) - margin
    size = complex(points.real.max(), points.imag.max()) + margin - corner
    origin = corner * level
    to_photo = np.array(
        [[level.real, -level.imag, origin.real], [level.imag, level.real, origin.imag]]
    )
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    view = cv2.warpAffine(pixels, to_photo, (round(size.real), round(size.imag)), None, flags)
    closer = engine.detect(np.asarray(view), line_height)
    return [Strip(strip.spine * level + origin, strip.height) for strip in closer]

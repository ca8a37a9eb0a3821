"""Reading every line in a photo the right way up, with either engine."""

from collections.abc import Sequence

from app.core.errors import Refusal
from app.labels.ocr.detection import find_print
from app.labels.ocr.lines import Engine, Line, legibility, worth
from app.labels.ocr.strips import Strip
from app.labels.pixels import Pixels

MOST_PRINT = 6000
"""The length of all lines together, in line heights: about 12,000 letters."""
SAMPLE = 2
SURELY_UPRIGHT, MAYBE_UPSIDE_DOWN = 0.8, 0.5


def skim_photo(pixels: Pixels, engine: Engine) -> list[Line]:
    strips = sorted(find_print(pixels, engine), key=lambda strip: strip.span, reverse=True)
    if sum(strip.span for strip in strips) > MOST_PRINT:
        message = "There is too much print in that photo. Move closer to the ingredients."
        raise Refusal("no_ingredients", message)
    across = [strip for strip in strips if abs(strip.direction.real) > 0.7]
    down = [strip for strip in strips if strip not in across]
    lines = _read_upright(pixels, engine, [strip.towards(1) for strip in across])
    return lines + _read_upright(pixels, engine, [strip.towards(1j) for strip in down])


def better(first: Line, second: Line) -> Line:
    """The better of two reads of one line, by the engine's scores and never by what it says."""
    return max(first, second, key=worth)


def _read_upright(pixels: Pixels, engine: Engine, strips: Sequence[Strip]) -> list[Line]:
    """Strips that run one way. The longest say which way up most are, and odd ones are tried."""
    sample, rest = strips[:SAMPLE], strips[SAMPLE:]
    lines = engine.skim(pixels, sample)
    if any(legibility(line) < SURELY_UPRIGHT for line in lines[:1]):
        turned = engine.skim(pixels, [strip.flipped() for strip in sample])
        if sum(map(worth, turned)) > sum(map(worth, lines)):
            rest = [strip.flipped() for strip in rest]
        lines = list(map(better, lines, turned))

    others = dict(zip(rest, engine.skim(pixels, rest), strict=True))
    odd = [s for s in rest if legibility(others[s]) < MAYBE_UPSIDE_DOWN and s.span > 5]
    for strip, line in zip(odd, engine.skim(pixels, [s.flipped() for s in odd]), strict=True):
        if legibility(line) > SURELY_UPRIGHT:
            others[strip] = better(others[strip], line)
    return [*lines, *others.values()]

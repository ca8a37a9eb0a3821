"""Where to point an engine's detector, which merges and breaks lines that are tiny or not level."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from app.labels.ocr.lines import Engine
from app.labels.ocr.strips import Points, Strip, sampled
from app.labels.pixels import Pixels

TINY = 1 / 58
"""A line height, as a share of the photo's mean side."""
SLANTED = math.radians(9)


def find_print(pixels: Pixels, engine: Engine) -> list[Strip]:
    """Every line in the photo: at one look if that will do, else levelled and enlarged."""
    strips = engine.detect(pixels)
    tiny = TINY * math.sqrt(pixels.shape[0] * pixels.shape[1])
    long = [strip for strip in strips if strip.span > 5]
    if not long:
        return max(strips, engine.detect(pixels, tiny / 2), key=len)
    line_height = float(np.percentile([strip.height for strip in long], 20))
    level = complex(np.exp(0.5j * np.angle(sum((s.direction * s.span) ** 2 for s in long))))
    if line_height > tiny and abs(np.angle(level)) < SLANTED:
        return strips
    return _look(pixels, engine, strips, level, line_height, 5 * line_height)


def find_again(
    pixels: Pixels,
    engine: Engine,
    strips: Sequence[Strip],
    known: Sequence[Strip],
    forward: complex,
) -> tuple[list[Strip], list[Strip]]:
    """Look closely at these lines. Gives those that are new, and the known ones they replace."""
    size = float(np.median([strip.height for strip in strips]))
    guide = max(strips, key=lambda strip: strip.length * (strip.height < 1.3 * size))
    seen = _look(pixels, engine, strips, forward, 0.8 * size, 3 * size, guide)
    area = np.concatenate([strip.spine for strip in strips]) / forward
    top, bottom = area.imag.min() - size, area.imag.max() + size
    left, right = area.real.min(), area.real.max()

    def is_new(strip: Strip) -> bool:
        middle = strip.spine.mean() / forward
        return (
            left < middle.real < right
            and top < middle.imag < bottom
            and not any(np.abs(old.spine - strip.spine).max() < 0.6 * size for old in known)
        )

    new = [strip for strip in (each.towards(forward) for each in seen) if is_new(strip)]
    return new, [old for old in known if _is_covered(old, new)]


def _is_covered(strip: Strip, others: Sequence[Strip]) -> bool:
    if not others:
        return False
    points = np.concatenate([s.at(np.linspace(0, 1, 2 + int(4 * s.span))) for s in others])
    nearest = np.abs(strip.spine[:, None] - points).min(axis=1)
    return bool((nearest < 0.35 * strip.height).mean() > 0.4)


def _look(
    pixels: Pixels,
    engine: Engine,
    around: Sequence[Strip],
    level: complex,
    line_height: float,
    margin: float,
    guide: Strip | None = None,
) -> list[Strip]:
    """Detect in a view of the area that is turned level, and in which the guide is straight."""
    curve = np.sort(guide.spine / level) if guide else np.zeros(1, complex)

    def sag(points: Points) -> Points:
        return np.asarray(np.interp(points.real, curve.real, curve.imag) * 1j, complex)

    points = np.concatenate([strip.spine for strip in around]) / level
    points -= sag(points)
    xs = np.arange(points.real.min() - margin, points.real.max() + margin).astype(complex)
    ys = np.arange(points.imag.min() - margin, points.imag.max() + margin) * 1j
    along, down = (((xs + sag(xs)) * level), (ys * level)[:, None])
    view = sampled(
        pixels, along.astype(np.complex64) + down.astype(np.complex64), cv2.BORDER_CONSTANT
    )
    found = (
        (strip.spine + xs[0] + ys[0], strip.height) for strip in engine.detect(view, line_height)
    )
    return [Strip((spine + sag(spine)) * level, height) for spine, height in found]

"""An image in memory, as rows of RGB or grey, and the operations that every step shares."""

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Colour = tuple[int, int, int]

_FONT = cv2.FontFace("sans")
"""Rubik, which is built into OpenCV and has the accents of all six languages."""

cv2.setNumThreads(1)


def in_grey(pixels: Pixels) -> Pixels:
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.uint8)


def resized(pixels: Pixels, width: int, height: int) -> Pixels:
    """The pixels at another size, averaged when they shrink so that thin strokes survive."""
    while pixels.shape[1] >= 2 * width and pixels.shape[0] >= 2 * height:
        # OpenCV averages many times faster at exactly one half than at any other scale.
        pixels = np.asarray(cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    how = cv2.INTER_CUBIC if width > pixels.shape[1] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(pixels, (width, height), interpolation=how))


def write(
    pixels: Pixels, text: str, start: tuple[int, int], ink: Colour, size: int, weight: int
) -> int:
    """Draw one line from this point of its baseline, and give the x at which it ends."""
    return cv2.putText(pixels, text, start, ink, _FONT, size, weight)[0][0]


def text_width(text: str, size: int, weight: int) -> int:
    return cv2.getTextSize((0, 0), text, (0, 0), _FONT, size, weight)[2]

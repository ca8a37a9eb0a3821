"""One line of print, however it curves, and its straightened image.

A point is a complex number, `x + y * 1j` in pixels, so turning it is one multiplication.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from app.labels.pixels import Pixels, in_grey

Points = NDArray[np.complex128]


def sampled(pixels: Pixels, grid: NDArray[np.complexfloating], border: int) -> Pixels:
    """An image of what the photo has at each point of a grid."""
    xs, ys = grid.real.astype(np.float32), grid.imag.astype(np.float32)
    how = cv2.INTER_CUBIC if grid.size < 200_000 else cv2.INTER_LINEAR
    return np.asarray(cv2.remap(pixels, xs, ys, how, None, border), np.uint8)


@dataclass(frozen=True, eq=False)
class Strip:
    """One line of print: evenly spaced points along its middle, and its height."""

    spine: Points
    height: float

    @cached_property
    def length(self) -> float:
        return float(np.abs(np.diff(self.spine)).sum())

    @property
    def span(self) -> float:
        """The length in line heights."""
        return self.length / self.height

    @cached_property
    def direction(self) -> complex:
        chord = complex(self.spine[-1] - self.spine[0])
        return chord / abs(chord)

    def flipped(self) -> "Strip":
        return replace(self, spine=self.spine[::-1])

    def towards(self, direction: complex) -> "Strip":
        return self if (self.direction / direction).real >= 0 else self.flipped()

    def extended(self, before: float, after: float) -> "Strip":
        """Longer by so many pixels at each end, carrying on as it was heading."""
        first, last = (
            np.sign(self.spine[0] - self.spine[3]),
            np.sign(self.spine[-1] - self.spine[-4]),
        )
        points = np.r_[self.spine[0] + first * before, self.spine, self.spine[-1] + last * after]
        along = np.r_[0, np.abs(np.diff(points)).cumsum()]
        evenly = np.linspace(0, along[-1], len(self.spine))
        return replace(self, spine=np.asarray(np.interp(evenly, along, points), complex))

    def at(self, shares: NDArray[np.float64]) -> Points:
        """The points at these shares of the way along."""
        return np.interp(shares, np.linspace(0, 1, len(self.spine)), self.spine)

    def cut(
        self, pixels: Pixels, width: int, height: int, border: int = cv2.BORDER_REPLICATE
    ) -> Pixels:
        """The line, straightened into an image of this size."""
        # Sampling skips pixels, so large print is sampled finely and then averaged.
        finer = 2 if self.length > 1.5 * width else 1
        middle = self.at((np.arange(width * finer) + 0.5) / (width * finer))
        across = ((np.arange(height * finer) + 0.5) / (height * finer) - 0.5) * self.height
        cut = sampled(pixels, middle + across[:, None] * 1j * self.direction, border)
        return np.asarray(cv2.resize(cut, (width, height), interpolation=cv2.INTER_AREA))

    def grey(self, pixels: Pixels, height: int, stretch: float = 1) -> Pixels:
        """The straightened line in grey, at this height and in proportion."""
        width = max(8, round(stretch * height * self.span))
        return in_grey(self.cut(pixels, width, height))

    def strokes(self, pixels: Pixels) -> float:
        """How many strokes cross the line's middle. Latin type has about four to three letters."""
        middle = self.grey(pixels, 32)[12:21].astype(np.float32)
        relief = cv2.blur(middle, (1, 3)) - cv2.blur(middle, (7, 3))
        signs = np.sign(relief[np.abs(relief) > 0.25 * np.percentile(np.abs(relief), 90)])
        return int(np.count_nonzero(np.diff(signs))) / 2 / len(middle)

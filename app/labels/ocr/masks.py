"""From a map of how likely each pixel is to be print, to the lines in it."""

import cv2
import numpy as np
from numpy.polynomial import polynomial
from numpy.typing import NDArray

from app.labels.ocr.strips import Points, Strip

Mask = NDArray[np.float32]

SPINE_POINTS = 24
GROWTH = 2.1
"""A mask marks only the core of a line, which is this many times as tall."""
MOST_BLOBS = 600


def find_strips(mask: Mask, width: int, height: int, reach: float, gap: float) -> list[Strip]:
    """The lines in a photo of this size.

    Each runs `reach` line heights past the ends of its mark, and is one with the next if they are
    then less than `gap` apart.
    """
    across, down = width / mask.shape[1], height / mask.shape[0]
    blobs = [
        (blob.real + 0.5) * across - 0.5 + ((blob.imag + 0.5) * down - 0.5) * 1j
        for blob in sorted(_blobs(mask, 0.3), key=len, reverse=True)[:MOST_BLOBS]
    ]
    page_axis = sum(map(_axis, blobs))

    def fit(blob: Points) -> Strip:
        # A blob that is nearly round has no direction of its own, and takes the page's.
        axis = _axis(blob) if abs(_axis(blob)) > 0.7 * np.var(blob) else page_axis
        return _fit(blob, np.exp(0.5j * np.angle(axis)), (across * down) ** 0.5, reach)

    strips = list(map(fit, blobs))
    return [
        fit(np.concatenate([blobs[at] for at in group])) if len(group) > 1 else strips[group[0]]
        for group in _end_to_end(strips, gap)
    ]


def _blobs(mask: Mask, threshold: float) -> list[Points]:
    marked = (mask > threshold).astype(np.uint8)
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(marked, connectivity=4)
    blobs = []
    for label, (left, top, width, height, area) in enumerate(boxes[1:], start=1):
        box = np.s_[top : top + height, left : left + width]
        inside = labels[box] == label
        if area < 12 or mask[box][inside].mean() < 0.5:
            continue
        if threshold < 0.85 and _is_forked(inside):
            parts = _blobs(mask[box] * inside, threshold + 0.2)
        else:
            ys, xs = np.nonzero(inside)
            parts = [xs + ys * 1j]
        blobs += [part + complex(left, top) for part in parts]
    return blobs


def _is_forked(inside: NDArray[np.bool_]) -> bool:
    """Whether a blob is two lines that touch: many cuts across it then meet it twice."""
    wide = inside if inside.shape[1] >= inside.shape[0] else inside.T
    entries = wide[0] + (wide[1:] & ~wide[:-1]).sum(axis=0)
    return bool((entries > 1).mean() > 0.1)


def _axis(blob: Points) -> complex:
    """Twice the angle of the blob's long side, so that opposite directions agree."""
    return complex(np.mean((blob - blob.mean()) ** 2))


def _fit(blob: Points, direction: complex, pixel: float, reach: float) -> Strip:
    centre = blob.mean()
    level = (blob - centre) / direction
    left, right = level.real.min() - pixel / 2, level.real.max() + pixel / 2
    height = GROWTH * len(blob) * pixel**2 / (right - left)
    degree = min(4, int((right - left) / height / 6))
    curve = polynomial.polyfit(level.real / right, level.imag, degree)
    extra = max(reach * height, (left - right) / 4)
    along = np.linspace(left - extra, right + extra, SPINE_POINTS)
    across = polynomial.polyval(np.clip(along, left, right) / right, curve)
    return Strip((along + across * 1j) * direction + centre, height)


def _end_to_end(strips: list[Strip], gap: float) -> list[list[int]]:
    """Groups of strips that are one line. Apart, they would lose or repeat what is between."""
    if not strips:
        return []
    starts, ends, directions, heights = (
        np.array(values)
        for values in zip(
            *((s.spine[0], s.spine[-1], s.direction, s.height) for s in strips), strict=True
        )
    )
    step = (starts - ends[:, None]) / (directions * heights)[:, None]
    meets = (step.real > -1.2) & (step.real < gap) & (np.abs(step.imag) < 0.25)
    is_alike = (np.abs(np.log(heights / heights[:, None])) < 0.35) & (
        (directions / directions[:, None]).real > 0.96
    )
    owners = np.arange(len(strips))
    for first, second in np.argwhere(meets & is_alike):
        owners[owners == owners[second]] = owners[first]
    return [np.flatnonzero(owners == owner).tolist() for owner in np.unique(owners)]

"""Signs, in the photo and its geometry, that some of the print could not be seen.

Distances are in line heights.
"""

from collections.abc import Collection, Sequence
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from app.labels.ocr.strips import Strip
from app.labels.pixels import Pixels
from app.labels.text.layout import Row
from app.labels.text.passage import Passage

GRAIN = 10
"""Pixels to a line height, when looking for glare."""
WHITE_PAPER = 232


def leaves_frame(pixels: Pixels, row: Row, side: int, margin: float) -> bool:
    """Whether the row's start (side 0) or end (-1) is within this margin of the photo's edge."""
    x = row.right + margin * row.height if side else row.left - margin * row.height
    return not _is_inside(pixels, row.on_photo(x))


def is_at_bottom(pixels: Pixels, row: Row) -> bool:
    """Whether the next row, if there were one, would be out of the photo."""
    return not _is_inside(pixels, row.on_photo(row.left + row.height, 1.3 * row.height))


def clipped_strips(pixels: Pixels, rows: Sequence[Row]) -> dict[Strip, Strip]:
    """Strips that stop while the ink goes on, each with one that reaches its column's edge."""
    longer: dict[Strip, Strip] = {}
    for at, row in enumerate(rows):
        nearby = rows[max(0, at - 2) : at + 3]
        before = row.left - min(each.left for each in nearby)
        after = max(each.right for each in nearby) - row.right
        for side, room in ((0, before), (-1, after)):
            strip = row.words[side].strip
            if room > 0.7 * row.height and _ink_goes_on(pixels, strip.flipped() if side else strip):
                reach = min(room, 6 * row.height)
                longer[strip] = longer.get(strip, strip).extended(
                    *((0, reach) if side else (reach, 0))
                )
    return longer


def _ink_goes_on(pixels: Pixels, strip: Strip) -> bool:
    """Whether there is as much contrast just before a strip as there is inside it."""
    band = strip.extended(0.6 * strip.height, 0).grey(pixels, 20)[6:14]
    return bool(band[:, :12].std() > 0.6 * band[:, 20:80].std()) if band.shape[1] > 30 else False


def has_gap(passage: Passage) -> bool:
    """Whether there is room between two rows for a line that was not read."""
    rows = passage.rows
    drops = [upper.drop(lower) for upper, lower in pairwise(rows)]
    usual = 1.35 * float(np.median([row.height for row in rows]))
    if len(drops) > 1:
        usual = (
            min(drops)
            if max(drops) < 1.2 * min(drops)
            else min(usual, sorted(drops)[len(drops) // 3])
        )
    # The parts of a list, such as a pastry and its filling, may be set a little apart.
    return any(
        drop > (1.85 if upper.words[-1].text.endswith(".") else 1.7) * usual
        for upper, drop in zip(rows, drops, strict=False)
    )


def has_hole(passage: Passage) -> bool:
    """Whether a row is blank where there should be words."""
    rows, words = passage.rows, set(passage.words)
    for row in rows:
        inside = [a in words and b in words for a, b in pairwise(row.words)]
        gaps = np.sort((row.starts[1:] - row.ends[:-1])[inside]) / row.height
        # Justified type has wide spaces too, but then all of a row's spaces are wide.
        if len(gaps) > 1 and gaps[-1] > 1.3 + 1.5 * gaps[-2]:
            return True
    for at, (row, below) in enumerate(pairwise(rows)):
        # Type may flow round a picture, so a row is short only beside rows on both sides of it.
        around = min(max(r.width for r in side) for side in (rows[:at] or rows, rows[at + 1 :]))
        unused = (around - row.width - (below.ends[0] - below.starts[0])) / row.height
        if unused > 3 and not row.words[-1].text.endswith((".", ":")):
            return True
    return False


def has_strays(passage: Passage, others: Collection[Row]) -> bool:
    """Whether print that belongs to no row of the passage lies in among its rows."""
    rows = passage.rows
    for upper, row, lower in zip([rows[0], *rows], rows, [*rows[1:], rows[-1]], strict=False):
        left, right = max(upper.left, lower.left), min(upper.right, lower.right)
        if row is rows[-1]:
            left, right = upper.left, upper.right if not passage.text.endswith(".") else left
        if any(
            other.forward == row.forward
            and min(right, other.right) - max(left, other.left) > 0.7 * other.width > row.height
            and row.overlap(other) < other.width / 2
            and abs(row.drop(other)) < 0.7 * row.height
            for other in others
        ):
            return True
    return False


def has_missed_line(pixels: Pixels, passage: Passage, rows: Collection[Row]) -> bool:
    """Whether something with the texture of print lies right under it, where no row was found."""
    last = passage.rows[-1]
    left, right = min(r.left for r in passage.rows), max(r.right for r in passage.rows)
    found = [
        last.drop(row)
        for row in rows
        if row.forward == last.forward and min(right, row.right) > max(left, row.left)
    ]
    places = np.arange(0.9, 1.7, 0.2) * last.height
    empty = [place for place in places if all(abs(place - y) > 0.8 * last.height for y in found)]

    def texture(drop: float, right: float) -> NDArray[np.float64]:
        spine = np.array([last.on_photo(x, drop) for x in np.linspace(left, right, 12)])
        band = Strip(spine, last.height).grey(pixels, 2 * GRAIN)[6:14].astype(float)
        # Print has edges both ways, unlike a rule or a barcode.
        across, down = (np.abs(np.diff(band, axis=axis)).mean(axis=0) for axis in (1, 0))
        return np.convolve(np.minimum(across, 1.5 * down[1:]), np.ones(6 * GRAIN), "same")

    return any(texture(y, right).max() > 0.65 * texture(0, last.right).max() for y in empty)


def stops_mid_flow(passage: Passage) -> bool:
    """Whether the last row is full, with room under it for a row that was not read."""
    *upper, last = passage.rows
    if not upper or last.width < 0.7 * max(row.width for row in upper):
        return False
    below = passage.between(passage.last, len(passage.column)).rows[:1]
    return not below or last.drop(below[0]) > 1.8 * upper[-1].drop(last)


def is_glared(pixels: Pixels, passage: Passage, rows_below: float) -> bool:
    """Whether a highlight has burnt out a word's worth of the passage, or of the space under it.

    A white panel is as bright, but has sharp edges.
    """
    rows = passage.rows
    size = float(np.median([row.height for row in rows]))
    left, right = min(row.left for row in rows) - size, max(row.right for row in rows) + 2 * size
    top = rows[0].y(left) - size / 2
    bottom = rows[-1].y(left) + (0.5 + rows_below) * size
    spine = (np.array([left, right]) + (top + bottom) / 2 * 1j) * rows[0].forward
    width, height = (
        max(GRAIN, round(GRAIN * side / size)) for side in (right - left, bottom - top)
    )
    levels = Strip(spine, bottom - top).cut(pixels, width, height, cv2.BORDER_CONSTANT).min(axis=2)
    paper = float(np.median(levels[levels > 0])) if levels.any() else 0
    if paper > WHITE_PAPER:
        return False
    shine = (levels - paper) / (250 - paper)
    burnt = cv2.erode((shine > 0.88).astype(np.uint8), np.ones((GRAIN, 2 * GRAIN), np.uint8))
    halo = cv2.erode(((shine > 0.2) & (shine < 0.88)).astype(np.uint8), np.ones((3, 3), np.uint8))
    beside = cv2.dilate(burnt, np.ones((3 * GRAIN, 4 * GRAIN), np.uint8))
    return bool(np.logical_and(halo, beside).sum() > GRAIN**2 / 3)


def _is_inside(pixels: Pixels, point: complex) -> bool:
    return bool(0 <= point.real < pixels.shape[1] and 0 <= point.imag < pixels.shape[0])

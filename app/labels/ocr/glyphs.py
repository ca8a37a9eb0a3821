"""Finding lines of print without a network, by chaining letter-sized marks. For Tesseract."""

import cv2
import numpy as np
from numpy.typing import NDArray

from app.labels.ocr.masks import GROWTH, find_strips
from app.labels.ocr.strips import Strip
from app.labels.pixels import Pixels, in_grey, resized

Boxes = NDArray[np.int32]

SIDE = 2000
MOST_ENLARGEMENT = 3.0
SHORTEST, TALLEST = 8, 110
FAINTEST = 14
MOST_MARKS = 20_000


def find_lines(pixels: Pixels) -> list[Strip]:
    height, width = pixels.shape[:2]
    scale = min(MOST_ENLARGEMENT, SIDE / max(height, width))
    grey = resized(in_grey(pixels), max(4, round(width * scale)), max(4, round(height * scale)))
    # Print may be dark or light. Taken the wrong way, it is one mesh too big to be a letter.
    marks = [_marks(grey), _marks(255 - grey)]
    across = _cores(marks, grey.shape)
    down = _cores([boxes[:, [1, 0, 3, 2]] for boxes in marks], grey.shape[::-1]).T
    found = (
        _long(find_strips(cores, width, height, reach=-0.1, gap=0.8)) for cores in (across, down)
    )
    return max(found, key=_amount)


def _marks(grey: Pixels) -> Boxes:
    """The left, top, width and height of each small thing that is darker than its surroundings."""
    around = np.ones((21, 21), np.uint8)
    depth = cv2.GaussianBlur(cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, around), (3, 3), 0)
    deepest = cv2.convertScaleAbs(cv2.dilate(depth, around[:11]), alpha=0.58)
    ink = ((depth > deepest) & (depth > FAINTEST)).astype(np.uint8)
    boxes = cv2.connectedComponentsWithStats(ink, connectivity=4)[2][1:]
    return np.asarray(boxes[boxes[:, 4] > 0.15 * boxes[:, 2] * boxes[:, 3], :4], np.int32)


def _cores(groups: list[Boxes], shape: tuple[int, ...]) -> NDArray[np.float32]:
    """A bar through the middle of each letter, long enough to meet the next letter's."""
    cores = np.zeros((shape[0] // 2, shape[1] // 2), np.float32)
    for boxes in groups:
        widths, heights = boxes[:, 2], boxes[:, 3]
        boxes = boxes[(heights >= SHORTEST) & (heights <= TALLEST) & (widths < 8 * heights)]
        boxes = boxes[np.argsort(-boxes[:, 3])[:MOST_MARKS]]
        xs, ys = (boxes[:, :2] + boxes[:, 2:] / 2).T
        order = np.argsort(ys)
        xs, ys, (_, _, widths, heights) = xs[order], ys[order], boxes[order].T
        tops, bottoms = np.searchsorted(ys, [ys - 0.5 * heights, ys + 0.5 * heights]).tolist()
        for x, y, width, height, top, bottom in zip(
            xs, ys, widths, heights, tops, bottoms, strict=True
        ):
            beside = np.sort(heights[top:bottom][abs(xs[top:bottom] - x) < 3 * height + width / 2])
            usual = beside[len(beside) * 3 // 5]
            # Commas, and letters that touch the next line, would chain one line to another.
            if len(beside) > 2 and 0.62 * usual < height < 1.5 * usual:
                half, reach = 0.8 * usual / GROWTH, width / 2 + 0.95 * usual
                rows = slice(max(0, round((y - half) / 2)), round((y + half) / 2))
                cores[rows, max(0, round((x - reach) / 2)) : round((x + reach) / 2)] += 1
    return np.minimum(0.3 + cores / 6, 1) * (cores > 0)


def _long(strips: list[Strip]) -> list[Strip]:
    return [strip for strip in strips if strip.span > 1.5]


def _amount(strips: list[Strip]) -> float:
    return sum(max(0, strip.span - 6) for strip in strips)

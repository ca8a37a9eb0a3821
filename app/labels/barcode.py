"""Finding a retail barcode in a photo."""

from collections import Counter
from itertools import product

import cv2
import numpy as np
import zxingcpp

from app.core.errors import Refusal
from app.labels.pixels import Pixels, in_grey, resized

SYMBOLOGIES = {
    zxingcpp.BarcodeFormat.EAN13: "ean_13",
    zxingcpp.BarcodeFormat.EAN8: "ean_8",
    zxingcpp.BarcodeFormat.UPCA: "upc_a",
    zxingcpp.BarcodeFormat.UPCE: "upc_e",
}
FORMATS = zxingcpp.BarcodeFormats(list(SYMBOLOGIES))
SCALES = (1.0, 1.5, 0.7)
"""Bars a pixel or two wide read better enlarged, and grainy ones reduced."""
SLANTS = (0, 30, 60)
LEAD = 2


def find_barcode(pixels: Pixels) -> tuple[str, str]:
    """The digits and symbology of the largest barcode in view.

    One misread in ten passes the check digit and would name another product, so the photo is read
    in several ways until one answer is clearly ahead.
    """
    grey = in_grey(pixels)
    votes: Counter[tuple[str, str]] = Counter()
    for slant, scale in product(SLANTS, SCALES):
        view = _view(grey, slant, scale)
        for binarizer in (zxingcpp.Binarizer.LocalAverage, zxingcpp.Binarizer.GlobalHistogram):
            if found := zxingcpp.read_barcodes(view, FORMATS, binarizer=binarizer):
                largest = max(found, key=_width)
                votes[largest.text, SYMBOLOGIES[largest.format]] += 1
        for answer, count in votes.most_common(1):
            if count - (votes.total() - count) >= LEAD and scale != SCALES[0]:
                return answer
    message = "We found no barcode in that photo. Move closer and hold still, or type the digits."
    raise Refusal("no_barcode", message)


def _view(grey: Pixels, slant: float, scale: float) -> Pixels:
    height, width = (max(1, round(side * scale)) for side in grey.shape)
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), slant, 1)
    return np.asarray(cv2.warpAffine(resized(grey, width, height), turn, (width, height)))


def _width(barcode: zxingcpp.Barcode) -> float:
    start, end = barcode.position.top_left, barcode.position.top_right
    return abs(complex(end.x - start.x, end.y - start.y))

"""Finding a retail barcode in a photo."""

import zxingcpp

from app.core.errors import Refusal
from app.labels.photo import Pixels, resized

Format = zxingcpp.BarcodeFormat
SYMBOLOGIES = {
    Format.EAN13: "ean_13",
    Format.EAN8: "ean_8",
    Format.UPCA: "upc_a",
    Format.UPCE: "upc_e",
}
SCALES = (1.0, 2.0, 0.7)
"""Bars a pixel or two wide read better enlarged, and grainy ones reduced."""


def find_barcode(pixels: Pixels) -> tuple[str, str]:
    """The digits and symbology of the largest barcode in view."""
    height, width = pixels.shape[:2]
    for scale in SCALES:
        view = resized(pixels, max(1, round(width * scale)), max(1, round(height * scale)))
        if found := zxingcpp.read_barcodes(view, formats=tuple(SYMBOLOGIES)):
            largest = max(found, key=_span)
            return largest.text, SYMBOLOGIES[largest.format]
    raise Refusal(
        "no_barcode",
        "We found no barcode in that photo. Move closer and hold the pack flat, or type the digits.",
    )


def _span(barcode: zxingcpp.Barcode) -> float:
    start, end = barcode.position.top_left, barcode.position.top_right
    return abs(complex(end.x - start.x, end.y - start.y))

"""From an image file to a small, upright RGB image, with as few copies of its pixels as can be.

As a program, it takes a photo on standard input and so many seconds of CPU, and writes a PPM. It
starts for every large photo, so it imports little.
"""

import io
import signal
import sys

import pi_heif
from PIL import ExifTags, Image, ImageOps

FORMATS = ("JPEG", "PNG", "WEBP", "HEIF")
LONG_SIDE = 2000
"""Enough for the small print of a whole pack. Decoding more only costs time and memory."""
LONGEST_SIDE = 2400
ORIENTATION = ExifTags.Base.Orientation
BAND = 500_000
"""Pixels converted at a time."""
MOST_READS = 100_000

pi_heif.register_heif_opener(thumbnails=False, decode_threads=1)


class _CountedFile(io.BytesIO):
    """Pillow reads and keeps each segment of a file. A photo has few, but millions would fit."""

    reads = 0

    def read(self, size: int | None = -1, /) -> bytes:
        self.reads += 1
        if self.reads > MOST_READS:
            raise OSError("The file is in too many pieces")
        return super().read(size)


def open_photo(photo: bytes) -> Image.Image:
    """Reads the header alone."""
    return Image.open(_CountedFile(photo), formats=FORMATS)


def is_animated_webp(image: Image.Image) -> bool:
    return image.format == "WEBP" and getattr(image, "is_animated", False)


def small_and_upright(original: Image.Image, photo: bytes) -> Image.Image:
    # A JPEG can be decoded straight to a half, a quarter or an eighth of its size.
    shrink = _shrink_factor(original)
    original.draft("RGB", (max(1, original.width // shrink), max(1, original.height // shrink)))
    is_still_webp = original.format == "WEBP" and not is_animated_webp(original)
    image = _reduced(_still_webp(photo) if is_still_webp else original)
    image.getexif()[ORIENTATION] = original.getexif().get(ORIENTATION, 1)
    image.info.clear()  # Or turning it would write its metadata out again, which can fail.
    if image is not original:
        original.close()
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.BILINEAR)
    ImageOps.exif_transpose(image, in_place=True)
    return image


def _shrink_factor(image: Image.Image) -> int:
    return max(1, max(image.size) // LONG_SIDE)


def _still_webp(photo: bytes) -> Image.Image:
    """Pillow would hold four copies of its pixels at once, and OpenCV holds two."""
    import cv2
    import numpy as np

    try:
        pixels = cv2.imdecode(np.frombuffer(photo, np.uint8), cv2.IMREAD_UNCHANGED)
    except cv2.error:
        pixels = None
    if pixels is None:
        raise OSError("The WebP could not be decoded")
    order = cv2.COLOR_BGRA2RGBA if pixels.shape[2] == 4 else cv2.COLOR_BGR2RGB
    return Image.fromarray(cv2.cvtColor(pixels, order, pixels))


def _reduced(original: Image.Image) -> Image.Image:
    """In RGB on white, converted a band at a time so that there is never a second full copy."""
    shrink = _shrink_factor(original)
    if original.mode == "RGB" and not original.has_transparency_data:
        original.load()
        return original.reduce(shrink) if shrink > 1 else original
    width, height = original.size
    image = Image.new("RGB", (-(-width // shrink), -(-height // shrink)), "white")
    rows = shrink * max(1, BAND // (width * shrink))
    for top in range(0, height, rows):
        band = original.crop((0, top, width, min(height, top + rows)))
        if band.mode == "I;16":
            band = band.point(lambda level: level / 256)
        band = band.convert("RGBA" if band.has_transparency_data else "RGB").reduce(shrink)
        image.paste(band, (0, top // shrink), band if band.mode == "RGBA" else None)
    return image


if __name__ == "__main__":
    # Unlike a resource limit's signal, this one leaves no core file with the photo in it.
    signal.setitimer(signal.ITIMER_PROF, float(sys.argv[1]))
    upload = sys.stdin.buffer.read()
    small_and_upright(open_photo(upload), upload).save(sys.stdout.buffer, "PPM")

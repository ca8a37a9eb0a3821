"""From uploaded bytes to upright pixels, in memory and within the limits."""

import io
from contextlib import nullcontext
from threading import Lock

import cv2
import numpy as np
import pi_heif
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from app.core.errors import Refusal
from app.labels.read import MAX_BYTES, MAX_PIXELS

Pixels = NDArray[np.uint8]

FORMATS = ("JPEG", "PNG", "WEBP", "HEIF")
LONG_SIDE = 2000
"""Enough for the small print of a whole pack. Decoding more only costs time and memory."""
LONGEST_SIDE = 2400
ORIENTATION = ExifTags.Base.Orientation
HUGE = 16_000_000
BAND = 256

_one_huge_photo = Lock()
pi_heif.register_heif_opener(thumbnails=False, decode_threads=1)
cv2.setNumThreads(1)


def decode(photo: bytes) -> Pixels:
    """The photo as upright RGB, with a long side of at most `LONGEST_SIDE`."""
    if len(photo) > MAX_BYTES:
        raise _too_large(f"{MAX_BYTES // 2**20} MB")
    try:
        with Image.open(io.BytesIO(photo), formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            return np.asarray(_small_and_upright(image))
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise _too_large(f"{MAX_PIXELS // 10**6} megapixels") from None
    except UnidentifiedImageError:
        raise Refusal("not_an_image", "That is not a JPEG, PNG, WebP or HEIC photo.") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError):
        raise Refusal("not_an_image", "That photo is damaged or incomplete. Retake it.") from None


def in_grey(pixels: Pixels) -> Pixels:
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.uint8)


def resized(pixels: Pixels, width: int, height: int) -> Pixels:
    """The pixels at another size, averaged when they shrink so that thin strokes survive."""
    while pixels.shape[1] >= 2 * width and pixels.shape[0] >= 2 * height:
        # OpenCV averages many times faster at exactly one half than at any other scale.
        pixels = np.asarray(cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    how = cv2.INTER_CUBIC if width > pixels.shape[1] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(pixels, (width, height), interpolation=how))


def _small_and_upright(original: Image.Image) -> Image.Image:
    # A JPEG can be decoded straight to a half, a quarter or an eighth of its size.
    shrink = max(1, max(original.size) // LONG_SIDE)
    original.draft("RGB", (max(1, original.width // shrink), max(1, original.height // shrink)))
    with _one_huge_photo if original.width * original.height > HUGE else nullcontext():
        image = _reduced(original)
        original.close()
    ImageOps.exif_transpose(image, in_place=True)
    return image


def _reduced(original: Image.Image) -> Image.Image:
    """In RGB on white, converted a band at a time so that there is never a second full copy."""
    shrink = max(1, max(original.size) // LONG_SIDE)
    width, height = original.size
    image = Image.new("RGB", (-(-width // shrink), -(-height // shrink)), "white")
    for top in range(0, height, BAND * shrink):
        band = original.crop((0, top, width, min(height, top + BAND * shrink)))
        if band.mode == "I;16":
            band = band.point(lambda level: level / 256)
        band = band.convert("RGBA" if band.has_transparency_data else "RGB").reduce(shrink)
        image.paste(band, (0, top // shrink), band if band.mode == "RGBA" else None)
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.BILINEAR)
    image.getexif()[ORIENTATION] = original.getexif().get(ORIENTATION, 1)
    return image


def _too_large(limit: str) -> Refusal:
    return Refusal("too_large", f"That photo is over {limit}. Send a smaller one.", 413)

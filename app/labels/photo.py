"""From uploaded bytes to upright pixels, in memory and within the limits."""

import io

import cv2
import numpy as np
import pi_heif
from numpy.typing import NDArray
from PIL import Image, ImageOps

from app.core.errors import Refusal
from app.labels.read import MAX_BYTES, MAX_PIXELS

Pixels = NDArray[np.uint8]

FORMATS = ("JPEG", "PNG", "WEBP", "HEIF")
LONG_SIDE = 2000
"""Enough for the small print of a whole pack. Decoding more only costs time and memory."""

pi_heif.register_heif_opener(thumbnails=False, decode_threads=1)
cv2.setNumThreads(1)


def decode(photo: bytes) -> Pixels:
    """The photo as upright RGB, with a long side under twice `LONG_SIDE`."""
    if len(photo) > MAX_BYTES:
        raise _too_large(f"{MAX_BYTES // 2**20} MB")
    try:
        with Image.open(io.BytesIO(photo), formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            return np.asarray(_small_and_upright(image))
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise _too_large(f"{MAX_PIXELS // 10**6} megapixels") from None
    except Image.UnidentifiedImageError:
        raise Refusal("not_an_image", "That is not a JPEG, PNG, WebP or HEIC photo.") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError):
        raise Refusal("not_an_image", "That photo is damaged or incomplete. Retake it.") from None


def resized(pixels: Pixels, width: int, height: int) -> Pixels:
    """The pixels at another size, averaged when they shrink so that thin strokes survive."""
    while pixels.shape[1] >= 2 * width and pixels.shape[0] >= 2 * height:
        # OpenCV averages many times faster at exactly one half than at any other scale.
        pixels = np.asarray(cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    how = cv2.INTER_CUBIC if width > pixels.shape[1] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(pixels, (width, height), interpolation=how))


def _small_and_upright(image: Image.Image) -> Image.Image:
    # A JPEG can be decoded straight to a half, a quarter or an eighth of its size.
    shrink = max(1, max(image.size) // LONG_SIDE)
    image.draft("RGB", (max(1, image.width // shrink), max(1, image.height // shrink)))
    if image.mode == "I;16":
        image = image.point(lambda level: level / 256)
    if image.mode not in ("RGB", "RGBA", "L"):
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    if (shrink := max(image.size) // LONG_SIDE) > 1:
        image = image.reduce(shrink)
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    return image if image.mode == "RGB" else image.convert("RGB")


def _too_large(limit: str) -> Refusal:
    return Refusal("too_large", f"That photo is over {limit}. Send a smaller one.", 413)

"""From uploaded bytes to upright pixels, in memory and within the limits.

Run as a program, it turns a photo on standard input into a small PPM on standard output.
"""

import io
import subprocess
import sys
from pathlib import Path
from threading import Lock

import cv2
import numpy as np
import pi_heif
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from app.core.errors import Refusal
from app.labels.pixels import Pixels
from app.labels.read import MAX_BYTES, MAX_PIXELS

FORMATS = ("JPEG", "PNG", "WEBP", "HEIF")
LONG_SIDE = 2000
"""Enough for the small print of a whole pack. Decoding more only costs time and memory."""
LONGEST_SIDE = 2400
ORIENTATION = ExifTags.Base.Orientation
MAX_SIDE = 65_535
"""As in a JPEG. A decoder's buffers grow with a side's length, however few the pixels."""
BAND = 500_000
"""Pixels converted at a time."""
SPARE_BYTES = 52_000_000
"""What a decoder may take beside the models, for the process to stay under 600 MB."""

_one_at_a_time = Lock()
pi_heif.register_heif_opener(thumbnails=False, decode_threads=1)


def decode(photo: bytes) -> Pixels:
    """The photo as upright RGB, with a long side of at most `LONGEST_SIDE`."""
    if len(photo) > MAX_BYTES:
        raise _too_large(f"{MAX_BYTES // 2**20} MB")
    try:
        with Image.open(io.BytesIO(photo), formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            if max(image.size) > MAX_SIDE:
                raise _too_large(f"{MAX_SIDE:,} pixels long")
            fits = _bytes_to_decode(image) <= SPARE_BYTES
            shrink = _small_and_upright if fits else _in_another_process
            with _one_at_a_time:
                return np.asarray(shrink(image, photo))
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise _too_large(f"{MAX_PIXELS // 10**6} megapixels") from None
    except UnidentifiedImageError:
        raise Refusal("not_an_image", "That is not a JPEG, PNG, WebP or HEIC photo.") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, cv2.error):
        raise Refusal("not_an_image", "That photo is damaged or incomplete. Retake it.") from None


def _bytes_to_decode(image: Image.Image) -> int:
    is_streamed = image.format in ("JPEG", "MPO") and not image.info.get("progressive")
    copies = 4 if _is_animated_webp(image) else 2 if image.format in ("WEBP", "HEIF") else 1
    return 0 if is_streamed else copies * 4 * image.width * image.height


def _is_animated_webp(image: Image.Image) -> bool:
    return image.format == "WEBP" and getattr(image, "is_animated", False)


def _in_another_process(image: Image.Image, photo: bytes) -> Image.Image:
    if _is_animated_webp(image) and image.width * image.height > MAX_PIXELS / 2:
        raise _too_large(f"{MAX_PIXELS // 2 // 10**6} megapixels, the limit for an animation")
    command, root = [sys.executable, "-m", __name__], Path(__file__).parents[2]
    done = subprocess.run(command, input=photo, capture_output=True, cwd=root)
    if done.returncode:
        raise ValueError("The photo could not be decoded")
    return Image.open(io.BytesIO(done.stdout), formats=["PPM"])


def _small_and_upright(original: Image.Image, photo: bytes) -> Image.Image:
    # A JPEG can be decoded straight to a half, a quarter or an eighth of its size.
    shrink = max(1, max(original.size) // LONG_SIDE)
    original.draft("RGB", (max(1, original.width // shrink), max(1, original.height // shrink)))
    is_still_webp = original.format == "WEBP" and not _is_animated_webp(original)
    image = _reduced(_still_webp(photo) if is_still_webp else original)
    image.getexif()[ORIENTATION] = original.getexif().get(ORIENTATION, 1)
    original.close()
    ImageOps.exif_transpose(image, in_place=True)
    return image


def _still_webp(photo: bytes) -> Image.Image:
    """Pillow would hold four copies of its pixels at once, and OpenCV holds two."""
    pixels = cv2.imdecode(np.frombuffer(photo, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise ValueError("The WebP could not be decoded")
    order = cv2.COLOR_BGRA2RGBA if pixels.shape[2] == 4 else cv2.COLOR_BGR2RGB
    return Image.fromarray(cv2.cvtColor(pixels, order, pixels))


def _reduced(original: Image.Image) -> Image.Image:
    """In RGB on white, converted a band at a time so that there is never a second full copy."""
    shrink = max(1, max(original.size) // LONG_SIDE)
    width, height = original.size
    image = Image.new("RGB", (-(-width // shrink), -(-height // shrink)), "white")
    rows = shrink * max(1, BAND // (width * shrink))
    for top in range(0, height, rows):
        band = original.crop((0, top, width, min(height, top + rows)))
        if band.mode == "I;16":
            band = band.point(lambda level: level / 256)
        band = band.convert("RGBA" if band.has_transparency_data else "RGB").reduce(shrink)
        image.paste(band, (0, top // shrink), band if band.mode == "RGBA" else None)
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.BILINEAR)
    return image


def _too_large(limit: str) -> Refusal:
    return Refusal("too_large", f"That photo is over {limit}. Send a smaller one.", 413)


if __name__ == "__main__":
    upload = sys.stdin.buffer.read()
    opened = Image.open(io.BytesIO(upload), formats=FORMATS)
    _small_and_upright(opened, upload).save(sys.stdout.buffer, "PPM")

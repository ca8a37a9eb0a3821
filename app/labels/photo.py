"""From uploaded bytes to upright pixels, in memory and within the limits."""

import io
import signal
import subprocess
import sys
from pathlib import Path
from threading import Lock

import numpy as np
from PIL import Image, UnidentifiedImageError

from app.core.errors import Refusal
from app.labels import shrinking
from app.labels.pixels import Pixels
from app.labels.read import MAX_BYTES, MAX_PIXELS
from app.labels.shrinking import is_animated_webp, open_photo, small_and_upright

MAX_SIDE = 65_535
"""As in a JPEG. A decoder's buffers grow with a side's length, however few the pixels."""
MAX_CPU_SECONDS = 20
SPARE_BYTES = 52_000_000
"""What a decoder may take beside the models, for the process to stay under 600 MB."""
START_OF_SCAN = b"\xff\xda"
USUAL_SCANS = 32
"""Each scan of a JPEG is a pass over all its pixels, and a few bytes can ask for another."""

_one_at_a_time = Lock()


def decode(photo: bytes) -> Pixels:
    """The photo as upright RGB, with a long side of at most `shrinking.LONGEST_SIDE`."""
    if len(photo) > MAX_BYTES:
        raise _too_large(f"{MAX_BYTES // 2**20} MB")
    try:
        with open_photo(photo) as image:
            _check_size(image)
            with _one_at_a_time:
                if _is_light_work(image, photo):
                    return np.asarray(small_and_upright(image, photo))
                return np.asarray(_in_another_process(photo))
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise _too_large(f"{MAX_PIXELS // 10**6} megapixels") from None
    except UnidentifiedImageError:
        raise Refusal("not_an_image", "That is not a JPEG, PNG, WebP or HEIC photo.") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError):
        raise Refusal("not_an_image", "That photo is damaged or incomplete. Retake it.") from None


def _check_size(image: Image.Image) -> None:
    pixels = image.width * image.height
    if pixels > MAX_PIXELS:
        raise Image.DecompressionBombError
    if max(image.size) > MAX_SIDE:
        raise _too_large(f"{MAX_SIDE:,} pixels long")
    if is_animated_webp(image) and pixels > MAX_PIXELS / 2:
        raise _too_large(f"{MAX_PIXELS // 2 // 10**6} megapixels, the limit for an animation")


def _is_light_work(image: Image.Image, photo: bytes) -> bool:
    if image.format in ("JPEG", "MPO"):
        if photo.count(START_OF_SCAN) > USUAL_SCANS:
            return False
        if not image.info.get("progressive"):
            return True  # It is shrunk as it is decoded.
    copies = 4 if is_animated_webp(image) else 2 if image.format in ("WEBP", "HEIF") else 1
    return copies * 4 * image.width * image.height <= SPARE_BYTES


def _in_another_process(photo: bytes) -> Image.Image:
    """One that gives its memory back, and can be stopped."""
    command = [sys.executable, "-m", shrinking.__name__, str(MAX_CPU_SECONDS)]
    done = subprocess.run(command, input=photo, capture_output=True, cwd=Path(__file__).parents[2])
    if done.returncode == -signal.SIGPROF:
        raise _too_large(f"the {MAX_CPU_SECONDS} seconds that we allow for opening one")
    if done.returncode:
        raise OSError("The photo could not be decoded")
    return Image.open(io.BytesIO(done.stdout), formats=["PPM"])


def _too_large(limit: str) -> Refusal:
    return Refusal("too_large", f"That photo is over {limit}. Send a smaller one.", 413)

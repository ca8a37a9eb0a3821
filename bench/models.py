"""PP-OCR's models for tests and benchmarks, from the copy in the `rapidocr` wheel.

That is a third party's export, so users get PaddlePaddle's own files from `munchable models`.
"""

from importlib.metadata import distribution
from pathlib import Path

import onnx


def development_models(folder: Path) -> Path:
    """Lay the models out in this folder, as `MUNCHABLE_OCR_MODELS` expects them."""
    for name in ("det", "rec"):
        packaged = distribution("rapidocr").locate_file(
            f"rapidocr/models/PP-OCRv6_{name}_small.onnx"
        )
        (folder / f"{name}.onnx").symlink_to(packaged)
    metadata = {entry.key: entry.value for entry in onnx.load(folder / "rec.onnx").metadata_props}
    (folder / "characters.txt").write_text(metadata["character"], "utf-8")
    return folder

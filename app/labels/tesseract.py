"""Tesseract, fed through pipes: pytesseract's own `image_to_*` would write the photo to disk."""

import subprocess

import cv2
from pytesseract import pytesseract

from app.labels.photo import Pixels


class Tesseract:
    def words(self, pixels: Pixels) -> list[tuple[str, float]]:
        image = cv2.imencode(".pgm", cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))[1].tobytes()
        pipes = pytesseract.subprocess_args()
        del pipes["stdin"]
        pipes["env"] = {**pipes["env"], "OMP_THREAD_LIMIT": "1"}
        command = [pytesseract.tesseract_cmd, "stdin", "stdout", "tsv"]
        done = subprocess.run(command, input=image, check=True, timeout=30, **pipes)
        table = pytesseract.file_to_dict(done.stdout.decode(), "\t", -1)
        pairs = zip(table["text"], table["conf"], strict=False)
        return [(text, score / 100) for text, score in pairs if text.strip()]

"""The data folder: its signing key, and the clock that every process using it shares."""

import mmap
import secrets
import struct
import time
from pathlib import Path

from filelock import FileLock

from app.core.settings import settings

OFFSET = struct.Struct("d")


def home() -> Path:
    folder = settings().home.expanduser().absolute()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def home_lock(name: str) -> FileLock:
    return FileLock(home() / f"{name}.lock")


def secret_key() -> str:
    return _made_once("secret-key", secrets.token_hex(32).encode()).read_text()


class MovableClock:
    """Real time plus an offset, which is kept in a mapped file so that reading it is free."""

    def __init__(self) -> None:
        with _made_once("clock", OFFSET.pack(0)).open("r+b") as file:
            self._offset = mmap.mmap(file.fileno(), OFFSET.size)

    def __call__(self) -> float:
        return time.time() + float(OFFSET.unpack(self._offset)[0])

    def move_to(self, timestamp: float) -> None:
        """Only ever forward."""
        if timestamp > self():
            self._offset[:] = OFFSET.pack(timestamp - time.time())
            self._offset.flush()


def _made_once(name: str, content: bytes) -> Path:
    path = home() / name
    with home_lock("files"):
        if not path.exists():
            path.touch(mode=0o600)
            path.write_bytes(content)
    return path

"""The sandbox speaks to this machine alone."""

from urllib.parse import urlsplit


def is_loopback(url: str) -> bool:
    try:
        return urlsplit(url).hostname in ("127.0.0.1", "localhost", "::1")
    except ValueError:
        return False

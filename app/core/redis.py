"""Redis for whatever must go on without it, and so cannot wait long for an answer."""

from typing import Any

from redis import Redis

IMPATIENT: dict[str, Any] = {"socket_timeout": 0.5, "socket_connect_timeout": 0.5}


def impatient_redis(url: str) -> Redis:
    return Redis.from_url(url, **IMPATIENT)

"""Rate limits, shared through Redis where there is one and kept by this process otherwise."""

import time

from flask import Flask, current_app
from limits import RateLimitItem, parse
from limits.errors import StorageError
from limits.storage import MemoryStorage, RedisStorage
from limits.strategies import MovingWindowRateLimiter

from app.core.errors import Refusal
from app.core.redis import IMPATIENT
from app.core.settings import settings

REDIS_RETRY_SECONDS = 10


class Limiter:
    def __init__(self, redis_url: str) -> None:
        self._own = MovingWindowRateLimiter(MemoryStorage())
        self._shared = None
        self._redis_down_until = 0.0
        if redis_url:
            storage = RedisStorage(redis_url, wrap_exceptions=True, **IMPATIENT)
            self._shared = MovingWindowRateLimiter(storage)

    def allows(self, limit: RateLimitItem, *key: str) -> bool:
        if self._shared and time.monotonic() >= self._redis_down_until:
            try:
                return self._shared.hit(limit, *key)
            except StorageError:
                self._redis_down_until = time.monotonic() + REDIS_RETRY_SECONDS
        return self._own.hit(limit, *key)


def init_throttle(app: Flask, redis_url: str) -> None:
    app.extensions["limiter"] = Limiter(redis_url)


def limiter() -> Limiter:
    found: Limiter = current_app.extensions["limiter"]
    return found


def throttle(action: str, who: str | None, limit: str) -> None:
    """Count one `action` by `who`, and refuse it past a `limit` such as "30/minute"."""
    if settings().ratelimit_enabled and not limiter().allows(parse(limit), action, who or ""):
        raise Refusal("rate_limited", "That is too many tries. Wait a little and try again.", 429)

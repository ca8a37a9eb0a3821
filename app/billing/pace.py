"""Spaces requests to Stripe evenly, so that all processes together stay under one rate limit."""

import threading
import time
from typing import cast

from redis import RedisError

from app.core.redis import impatient_redis

# Requests that leave evenly do not arrive evenly, so we aim below the limit.
SHARE_OF_LIMIT = 0.88

# Books the next free moment on Redis's own clock, and answers how many microseconds away it is.
BOOK = """
local time = redis.call('TIME')
local now = time[1] * 1000000 + time[2]
local slot = math.max(now, tonumber(redis.call('GET', KEYS[1]) or 0))
redis.call('SET', KEYS[1], string.format('%.0f', slot + ARGV[1]), 'EX', 600)
return slot - now
"""


class Pace:
    def __init__(self, per_second: int, redis_url: str) -> None:
        self._gap = 1 / (per_second * SHARE_OF_LIMIT)
        self._book = impatient_redis(redis_url).register_script(BOOK)
        self._own_next = 0.0
        self._own_lock = threading.Lock()

    def wait(self) -> None:
        try:
            delay = cast(int, self._book(["stripe-pace"], [round(self._gap * 1e6)])) / 1e6
        except RedisError:
            # No worker runs without Redis, which leaves only checkouts to pace.
            delay = self._book_alone()
        time.sleep(delay)

    def _book_alone(self) -> float:
        with self._own_lock:
            now = time.monotonic()
            slot = max(now, self._own_next)
            self._own_next = slot + self._gap
        return slot - now

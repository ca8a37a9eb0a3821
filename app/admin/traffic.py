"""Counts and times requests by route template.

A request only adds to a dictionary. Each process then adds its dictionary to one hash in Redis
every few seconds, so any of them can answer a scrape for all, on however many machines.
"""

import logging
import threading
import time
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, Response, request
from redis import Redis, RedisError

from app.core.logs import route_template

KEY = "request-totals"
STARTED = "munchable.started"
SHARE_SECONDS = 5
BUCKETS = (0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, float("inf"))
SLOW_SECONDS = 1.0
METHODS = frozenset(("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"))
# In place of a bucket's number: the time that the requests took.
MICROSECONDS = -1

# Method, route, status and bucket.
Series = tuple[str, str, int, int]

log = logging.getLogger(__name__)


class Traffic:
    def __init__(self, redis: Redis | None) -> None:
        self._redis = redis
        self._unshared: Counter[Series] = Counter()
        self._lock = threading.Lock()
        self._share_is_planned = redis is None

    def count(self, method: str, route: str, status: int, seconds: float) -> None:
        with self._lock:
            self._unshared[method, route, status, bisect_left(BUCKETS, seconds)] += 1
            self._unshared[method, route, status, MICROSECONDS] += int(seconds * 1e6)
            if not self._share_is_planned:
                self._share_is_planned = True
                timer = threading.Timer(SHARE_SECONDS, self._share_as_planned)
                timer.daemon = True
                timer.start()

    def totals(self) -> dict[Series, int]:
        """Nothing while Redis is down: one process's share would look like a restart."""
        if self._redis is None:
            with self._lock:
                return dict(self._unshared)
        stored = self._share(self._redis)
        return {_series(field.decode()): int(total) for field, total in stored.items()}

    def _share_as_planned(self) -> None:
        assert self._redis is not None
        self._share_is_planned = False
        self._share(self._redis)

    def _share(self, redis: Redis) -> dict[bytes, bytes]:
        with self._lock:
            sharing, self._unshared = self._unshared, Counter()
        transaction = redis.pipeline()
        for series, amount in sharing.items():
            transaction.hincrby(KEY, " ".join(map(str, series)), amount)
        transaction.hgetall(KEY)
        try:
            stored: dict[bytes, bytes] = transaction.execute()[-1]
        except RedisError:
            with self._lock:
                self._unshared.update(sharing)
            return {}
        return stored


def init_traffic(app: Flask, redis: Redis | None) -> None:
    traffic = app.extensions["traffic"] = Traffic(redis)
    inner = app.wsgi_app

    def timed(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        environ[STARTED] = time.perf_counter()
        return inner(environ, start_response)

    app.wsgi_app = timed  # type: ignore[method-assign]

    @app.after_request
    def observe(response: Response) -> Response:
        environ, status = request.environ, response.status_code
        seconds = time.perf_counter() - environ[STARTED]
        method = environ["REQUEST_METHOD"]
        traffic.count(method if method in METHODS else "OTHER", route_template(), status, seconds)
        # A quick, successful read is only counted: a line for each would be most of its cost.
        if status >= 400 or seconds > SLOW_SECONDS or method not in ("GET", "HEAD"):
            fields = {"status": status, "ms": round(seconds * 1000, 1)}
            log.info("Answered a request", extra={"fields": fields})
        return response


def _series(field: str) -> Series:
    method, _, rest = field.partition(" ")
    route, status, bucket = rest.rsplit(" ", 2)
    return method, route, int(status), int(bucket)

"""The ways in which Stripe and the network misbehave, by seeded chance or on request."""

import random
import threading
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import NamedTuple

from sandbox.kinds import HOUR

# A 500 may have done nothing, have done the work, or do it later.
SERVER_ERRORS = ("server_error", "server_error_after", "server_error_late")
REQUEST_FAULTS = ("lose_reply", "conflict", "rate_limit", *SERVER_ERRORS)
WEBHOOK_FAULTS = ("drop_webhook", "repeat_webhook")


@dataclass
class Faults:
    """Chances from 0 to 1, and times in seconds."""

    seed: int = 0
    lose_reply: float = 0
    conflict: float = 0
    rate_limit: float = 0
    server_error: float = 0
    drop_webhook: float = 0
    repeat_webhook: float = 0
    shuffle_webhooks: bool = False
    latency: float = 0
    late_by: int = HOUR

    def __post_init__(self) -> None:
        self.random = random.Random(self.seed)

    def draw(self, kinds: tuple[str, ...]) -> str | None:
        for kind in kinds:
            chance = getattr(self, kind, 0)
            if chance and self.random.random() < chance:
                return self.random.choice(SERVER_ERRORS) if kind == "server_error" else kind
        return None


class Planned(NamedTuple):
    kind: str
    method: str | None
    path: str | None

    def fits(self, method: str, path: str) -> bool:
        return self.method in (None, method) and fnmatchcase(path, f"*{self.path or ''}*")


class Plan:
    """Faults that each strike once, in the order in which they were asked for."""

    def __init__(self) -> None:
        self._waiting: list[Planned] = []
        self._lock = threading.Lock()

    def add(self, kind: str, method: str | None, path: str | None) -> None:
        if kind not in (known := REQUEST_FAULTS + WEBHOOK_FAULTS):
            raise ValueError(f"No fault is called {kind!r}. Choose from: {', '.join(known)}.")
        with self._lock:
            self._waiting.append(Planned(kind, method and method.upper(), path))

    def take(self, kinds: tuple[str, ...], method: str, path: str) -> str | None:
        with self._lock:
            for planned in self._waiting:
                if planned.kind in kinds and planned.fits(method, path):
                    self._waiting.remove(planned)
                    return planned.kind
        return None

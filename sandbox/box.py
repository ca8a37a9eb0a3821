"""The sandbox as Python sees it. Nothing happens in the background: the caller pumps."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sandbox import server, timers, webhooks
from sandbox.account import Account
from sandbox.acts import Acts
from sandbox.api.gateway import Gateway
from sandbox.api.views import render
from sandbox.kinds import KINDS, Json
from sandbox.switches import Switches

LIKELIEST = Switches()


class Sandbox(Account):
    def __init__(
        self, state: Path | None, now: Callable[[], float], switches: Switches = LIKELIEST
    ) -> None:
        super().__init__(state, now, switches)
        self._gateway = Gateway(self)
        self.requests = self._gateway.log
        self.act = Acts(self)

    @contextmanager
    def serve(self, port: int = 0) -> Iterator[str]:
        """Answer on 127.0.0.1 from a thread, and give the base address."""
        with server.serving(self, self._gateway, port) as self.base_url:
            yield self.base_url

    def next_due(self) -> float | None:
        """When the earliest timer or webhook delivery is due. It may be in the past."""
        with self.transaction(write=False) as tx:
            times = timers.next_due(tx), webhooks.next_due(tx)
        return min((time for time in times if time is not None), default=None)

    def run_due(self) -> int:
        """Run the timers that are due, in order, each as at its own time. Gives how many ran."""
        ran = 0
        while True:
            with self.transaction() as tx:
                if not timers.run_next(tx, until=tx.now):
                    return ran
            ran += 1

    def deliver_webhooks(self, send: webhooks.Send | None = None) -> int:
        """Try every delivery that is due, until none is. Gives how many were tried."""
        return webhooks.deliver(self, send or webhooks.post)

    def objects(self, kind: str, **filters: Any) -> list[Json]:
        """Objects whose fields have these values, oldest first, with their discounts expanded."""
        if kind not in KINDS:
            raise ValueError(f"No kind is called {kind!r}. Choose from: {', '.join(KINDS)}.")
        if kind == "invoice" and "subscription" in filters:
            filters["_subscription"] = filters.pop("subscription")
        expand = ["discounts"] if kind in ("invoice", "subscription") else []
        with self.transaction(write=False) as tx:
            return [render(tx, obj, expand) for obj in tx.find(kind, **filters)]

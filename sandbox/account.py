"""What the API, the pages and the webhooks of one sandbox share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sandbox.database import Database
from sandbox.errors import Declined
from sandbox.faults import Faults, Plan
from sandbox.switches import Switches
from sandbox.transaction import Transaction


class Account:
    key = "sk_test_pretend"

    def __init__(self, state: Path | None, now: Callable[[], float], switches: Switches) -> None:
        self.now = now
        self.switches = switches
        self.faults = Faults()
        self.base_url = "http://127.0.0.1"
        self._plan = Plan()
        self._database = Database(state)

    @contextmanager
    def transaction(self, write: bool = True, base: str | None = None) -> Iterator[Transaction]:
        declined = None
        with self._database.begin(write) as db:
            tx = Transaction(db, int(self.now()), self.switches, base or self.base_url)
            try:
                yield tx
            except Declined as error:
                declined = error
            if write:
                tx.save()
        if declined:
            raise declined

    def fail_next(self, kind: str, method: str | None = None, path: str | None = None) -> None:
        """Strike once, at the next request whose path (or event whose type) contains `path`."""
        self._plan.add(kind, method, path)

    def next_fault(self, kinds: tuple[str, ...], method: str, path: str) -> str | None:
        return self._plan.take(kinds, method, path) or self.faults.draw(kinds)

"""What happens as time passes."""

from collections.abc import Callable

from sandbox.api.routing import finish_late
from sandbox.billing import checkout, collection, subscriptions
from sandbox.kinds import Json
from sandbox.transaction import Transaction

ACTIONS: dict[str, tuple[str, Callable[[Transaction, Json], object]]] = {
    "end_period": ("subscription", subscriptions.end_period),
    "give_up": ("invoice", collection.void),
    "end_draft": ("invoice", collection.end_draft),
    "collect": ("invoice", collection.collect),
    "settle_debit": ("charge", collection.settle_debit),
    "expire_checkout": ("checkout.session", checkout.expire),
}


def next_due(tx: Transaction) -> int | None:
    due: int | None = tx.db.execute("SELECT min(due) FROM timers WHERE clock IS NULL").fetchone()[0]
    return due


def run_next(tx: Transaction, until: int, clock: str | None = None) -> bool:
    """Run the earliest timer of the account, or of a test clock, if it is due by `until`."""
    timer = tx.db.execute(
        "SELECT seq, action, target, due FROM timers WHERE clock IS ? AND due <= ?"
        " ORDER BY due, seq LIMIT 1",
        (clock, until),
    ).fetchone()
    if timer is None:
        return False
    seq, action, target, tx.now = timer
    tx.db.execute("DELETE FROM timers WHERE seq = ?", (seq,))
    tx.clock = clock
    if clock is None:
        tx.account_time = tx.now
    if action == "finish_late":
        finish_late(tx, target)
    else:
        kind, run = ACTIONS[action]
        run(tx, tx.load(kind, target))
    return True

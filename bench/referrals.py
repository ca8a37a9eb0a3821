"""What a morning's run costs as referrals pile up: `python -m bench.referrals [--postgres]`.

The referrals that are due have really paid at the sandbox, and each is checked and rewarded. The
others are invented rows: never paid, too young, validated or given up. The peer is the same morning
with a hundredth as many on file.

On SQLite the figure is the job thread's CPU time, which includes the database and leaves out the
sandbox. PostgreSQL works in other processes, so there it is the time spent waiting for queries.
"""

import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta

import click
from sqlalchemy import event, insert, text

from app.accounts.models import User
from app.accounts.users import create_account
from app.billing.models import Invoice, Payment
from app.core import clock as app_clock
from app.core.database import db
from app.factory import create_app
from app.referrals import validation
from app.referrals.models import Decider, Decision, Referral, State
from app.rewards.models import LedgerEntry
from sandbox.switches import Switches
from tests.conftest import Clock
from tests.money import Buyer, connected
from tests.referrals.support import Friend, new_card
from tests.servers import Postgres

FEW_DUE, MANY_DUE = 20, 100
MIX = [State.SIGNED_UP] * 12 + [State.VALIDATED] * 5 + [State.GIVEN_UP] * 2 + [State.PENDING]
FIRST_ID = 1_000_000
# How much dearer a referral may get, with 100 times as many on file or 5 times as many due.
TARGET = 1.5


def file_away(numbers: range) -> None:
    now = app_clock.now()
    rows: dict[type, list[dict[str, object]]] = {
        table: [] for table in (User, Invoice, Payment, Referral, Decision, LedgerEntry)
    }
    terms = {"sponsor_percent": 50, "referee_percent": 25}
    terms |= {"first_check_days": 16, "give_up_days": 46}
    for number in numbers:
        key, state = FIRST_ID + number, MIX[number % len(MIX)]
        rows[User].append({"id": key, "email": f"filed{key}@example.com"})
        if number == 0:
            continue
        paid = state is not State.SIGNED_UP
        paid_at = now + timedelta(days=365) if state is State.PENDING else now - timedelta(days=90)
        rows[Referral].append(
            {"id": key, "referee_id": key, "sponsor_id": FIRST_ID + number // 4, "state": state}
            | {"invoice_id": key if paid else None, "paid_at": paid_at if paid else None}
            | {"first_check_on": paid_at.date() + timedelta(days=16) if paid else None}
            | {"validated_at": now if state is State.VALIDATED else None}
            | terms
        )
        if paid:
            rows[Invoice].append(
                {"id": key, "stripe_id": f"in_{key}", "user_id": key, "status": "paid"}
                | {"currency": "GBP", "total": 1000, "credited": 0}
                | {"discounts": [], "created_at": paid_at}
            )
            rows[Payment].append(
                {"charge_id": f"ch_{key}", "user_id": key, "invoice_id": key, "amount": 1000}
                | {"paid_at": paid_at, "method_hash": f"{key:064}"}
                | {"refunded": 0, "disputed": False}
            )
            rows[Decision].append(
                {"referral_id": key, "outcome": state, "decider": Decider.DAILY_JOB}
                | {"reason": "", "checks": []}
            )
        if state is State.VALIDATED:
            origin = f"referral_referee:in_{key}"
            rows[LedgerEntry].append({"user_id": key, "origin": origin, "percent": 25})
    for table, values in rows.items():
        db.session.execute(insert(table.__table__), values)  # type: ignore[attr-defined]
    db.session.commit()
    if db.engine.dialect.name == "postgresql":
        # As autovacuum would have by now.
        db.session.execute(text("ANALYZE"))
        db.session.commit()


@contextmanager
def stopwatch() -> Iterator[list[float]]:
    seconds = [0.0]
    if db.engine.dialect.name == "sqlite":
        started = time.thread_time()
        yield seconds
        seconds[0] = time.thread_time() - started
        return

    def start(*_: object) -> None:
        seconds[0] -= time.perf_counter()

    def stop(*_: object) -> None:
        seconds[0] += time.perf_counter()

    hooks = {"before_cursor_execute": start, "after_cursor_execute": stop}
    for name, hook in hooks.items():
        event.listen(db.engine, name, hook)
    yield seconds
    for name, hook in hooks.items():
        event.remove(db.engine, name, hook)


def morning(due: int) -> float:
    with stopwatch() as seconds:
        outcomes = validation.start_morning()
        while validation.next_due():
            outcomes += validation.check_due()
    assert outcomes.total() == outcomes["validated"] == due, outcomes
    return seconds[0]


@click.command()
@click.option("--on-file", default=100_000, type=click.IntRange(min=10_000))
@click.option("--postgres", is_flag=True, help="Start a PostgreSQL server, and use that.")
def main(on_file: int, postgres: bool) -> None:
    app_clock.source = clock = Clock()
    with ExitStack() as stack:
        url = f"sqlite:///{stack.enter_context(tempfile.TemporaryDirectory())}/bench.db"
        if postgres:
            stack.callback((server := Postgres()).close)
            url = server.new_database()
        app = create_app(database_url=url, secret_key="bench", BASE_URL="http://localhost")
        stack.enter_context(app.app_context())
        db.create_all()
        world = stack.enter_context(connected(app, clock, Switches()))

        # Each morning's friends pay a day apart. The first morning only warms the caches.
        mornings = (2, FEW_DUE, FEW_DUE, MANY_DUE)
        for day, due in enumerate(mornings):
            for number in range(due):
                sponsor = Buyer(world, create_account(f"sponsor{day}.{number}@example.com"))
                friend = Friend(world, create_account(f"friend{day}.{number}@example.com"), sponsor)
                world.stripe.act.pay_checkout(friend.checkout(), new_card())
            world.catch_up()
            clock.advance(days=1)
        clock.advance(days=15 - len(mornings))

        def next_morning(due: int) -> tuple[float, float]:
            """Milliseconds for each referral that is due, and for a run with none."""
            clock.advance(days=1)
            return 1000 * morning(due) / due, 1000 * min(morning(0) for _ in range(20))

        small = on_file // 100
        file_away(range(small))
        next_morning(mornings[0])
        peer = next_morning(FEW_DUE)
        file_away(range(small, on_file))
        few, many = next_morning(FEW_DUE), next_morning(MANY_DUE)

    click.echo(f"{'on file':>8} {'due':>4} {'ms each':>8} {'ms with none due':>17}")
    for filed, due, (each, idle) in (
        (small, FEW_DUE, peer),
        (on_file, FEW_DUE, few),
        (on_file, MANY_DUE, many),
    ):
        click.echo(f"{filed:8} {due:4} {each:8.1f} {idle:17.2f}")
    for name, ratio in {
        "Each referral, with 100 times as many on file": few[0] / peer[0],
        "A run with none due, with 100 times as many on file": few[1] / peer[1],
        f"Each referral, with {MANY_DUE // FEW_DUE} times as many due": many[0] / few[0],
    }.items():
        verdict = "met" if ratio <= TARGET else "MISSED"
        click.echo(f"{name}: {ratio:.2f}x (target {TARGET}x: {verdict})")


if __name__ == "__main__":
    main()

"""The daily audit and sweep against the sandbox, at a tenth of the size and at all of it.

One user in five subscribes. The first subscriber's history is made by the app itself, with a reward
on every invoice and another on its way, and the rest are copies under new ids. Every subscriber was
rewarded in the last day, so the sweep has the events of a month's busiest.
Each job runs in a fresh process on PostgreSQL, so its CPU and memory leave out the sandbox's.
"""

import json
import multiprocessing
import os
import re
import resource
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing
from datetime import timedelta
from pathlib import Path

import click
from sqlalchemy import Column, select, text

from app.accounts.models import User
from app.accounts.users import create_account
from app.billing import inbox
from app.billing.models import Customer, Invoice, Payment, Subscription
from app.core import clock, facts
from app.core.database import db
from app.factory import create_app
from app.rewards.models import Allocation, LedgerEntry, Redemption
from jobs.audit import run_and_alert
from sandbox import Sandbox
from sandbox.switches import Switches
from tests.conftest import Client, Clock
from tests.money import Buyer, connected
from tests.population import SOME, fill, numbers
from tests.servers import Postgres

COPIED = (Customer, Subscription, Invoice, Payment, LedgerEntry, Redemption, Allocation)
OWN_ID = re.compile(r"\b(cus|sub|in|di|ch|evt)_(?=[0-9a-f]{24})|voucher:test-")
# More than the rows that one subscriber has in any table.
ID_STEP = 1000

Job = Callable[[], Counter[str]]


def renamed(original: str, copy: int) -> str:
    return OWN_ID.sub(rf"\g<0>{copy}x", original)


def copy_at_stripe(stripe: Sandbox, customer: str, copies: range, events_since: int) -> None:
    with stripe.transaction() as tx:
        theirs = [
            found
            for kind in ("subscription", "invoice", "discount")
            for found in tx.find(kind, customer=customer)
        ]
        events = [event for event in tx.find("event") if event["created"] >= events_since]
        originals = json.dumps([*theirs, *(e for e in events if e["type"] in inbox.EVENT_TYPES)])
        for copy in copies:
            for found in json.loads(renamed(originals, copy)):
                tx.insert(found, found.get("created", tx.now))


def copy_here(copies: range) -> None:
    def copied(column: Column, value: object, copy: int) -> object:
        if column.name == "user_id":
            return value + copy * SOME
        if isinstance(value, int) and (column.name.endswith("id") or "invoice" in column.name):
            return value + copy * ID_STEP
        return renamed(value, copy) if isinstance(value, str) else value

    for table in (model.__table__ for model in COPIED):
        for row in db.session.execute(select(table)).all():
            cells = list(zip(table.c, row, strict=True))
            rows = [{c.name: copied(c, value, copy) for c, value in cells} for copy in copies]
            db.session.execute(table.insert(), rows)
    db.session.execute(text("ANALYZE"))
    db.session.commit()


def run(job: Job, now: float, options: dict[str, str]) -> tuple[Counter[str], float, float, float]:
    """Gives the outcomes, the seconds of CPU, and the peak megabytes before and after."""

    def peak() -> float:
        most = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return most / (1e6 if sys.platform == "darwin" else 1e3)

    clock.source = lambda: now
    with create_app(**options).app_context():
        before, started = peak(), time.process_time()
        return job(), time.process_time() - started, before, peak()


def measure(url: str, state: Path, users: int, invoices: int) -> bool:
    clock.source = Clock()
    options = {"database_url": url, "secret_key": "bench", "BASE_URL": "http://localhost"}
    app = create_app(**options)
    app.test_client_class = Client
    with app.app_context(), ExitStack() as stack:
        db.create_all()
        stack.callback(db.engine.dispose)
        world = stack.enter_context(connected(app, clock.source, Switches(), state))
        options |= {name: app.config[name] for name in ("STRIPE_API_BASE", "STRIPE_SECRET_KEY")}
        first = Buyer(world, create_account("first@example.com"))
        for month in range(invoices):
            first.grant(10)
            world.catch_up()
            first.renew() if month else first.subscribe()
        first.skip_to(clock.now() + timedelta(days=2))
        first.grant(10)
        world.catch_up()
        yesterday = int((clock.now() - timedelta(days=1)).timestamp())
        n, copies = numbers(users), range(1, users // SOME)
        fill(User, n > first.id, id=n, fs_uniquifier=n.cast(User.fs_uniquifier.type))
        copy_at_stripe(world.stripe, first.customer, copies, yesterday)
        copy_here(copies)

        click.echo(f"{users:,} users, and {users // SOME:,} with {invoices} invoices each")
        found = Counter()
        for name, job in (
            ("audit", run_and_alert),
            ("sweep, after no webhooks", inbox.sweep),
            ("sweep, after all webhooks", inbox.sweep),
        ):
            facts.write(inbox.SWEPT_UNTIL, str(yesterday))
            db.session.commit()
            world.stripe.requests.clear()
            # A spawned process would count this one's memory as its own peak.
            with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
                outcomes, cpu, before, peak = pool.submit(
                    run, job, clock.source(), options
                ).result()
            found += outcomes
            click.echo(
                f"  {name:26}{len(world.stripe.requests):6,} requests, {cpu:5.1f} s of CPU, "
                f"{peak:4.0f} MB ({before:.0f} at its start): {dict(outcomes)}"
            )
    return not found["problems"]


@click.command()
@click.option("--users", type=click.IntRange(100), default=100_000, show_default=True)
@click.option("--invoices", type=click.IntRange(1, 120), default=6, show_default=True)
def main(users: int, invoices: int) -> None:
    with tempfile.TemporaryDirectory() as folder, closing(Postgres()) as postgres:
        os.environ["MUNCHABLE_HOME"] = folder
        clean = [
            measure(postgres.new_database(), Path(folder, f"{size}.db"), size, invoices)
            for size in (users // 10, users)
        ]
    sys.exit(not all(clean))


if __name__ == "__main__":
    main()

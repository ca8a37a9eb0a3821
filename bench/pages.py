"""Every GET route, the main writes and the jobs, at two sizes on both databases.

The usual size is 10,000 users, 100,000 products and a Premium member with six months of history.
The other is ten times each. Times are medians, in this process: CPU, then wall, which on PostgreSQL
includes the server's work. `bench.settlement`, `bench.applying` and `bench.referrals` time the jobs
when they have much to do; here most find little, as on most days.
"""

import json
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from itertools import chain, count
from statistics import median

import click
import stripe
from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Sink
from sqlalchemy import text, update

from app.accounts import tokens, users
from app.contributions import announcements
from app.contributions import audit as month_audit
from app.contributions.models import Settlement
from app.core import clock, mail
from app.core.database import db, is_postgres
from app.core.settings import settings
from app.factory import create_app
from app.referrals import audit as referral_audit
from app.referrals import repair
from app.rewards import apply, notices
from jobs import runner
from jobs.schedule import all_jobs
from jobs.status import statuses
from sandbox.switches import Switches
from tests.admin.support import open_console
from tests.conftest import Client, Clock
from tests.contributions.support import barcode_number, caller_of, label, receipt_for
from tests.money import connected
from tests.population import MEMBER, populate
from tests.production.routes import Visitor, page_requests
from tests.servers import Postgres, free_port

USERS, MONTHS = 10_000, 6
METRICS_TOKEN = "bench"
MAILS = 50
ROUNDS, SECONDS_EACH = 5, 1

Work = Callable[[], object]
Times = dict[str, tuple[float, float]]


def pages(client: Client, parts: dict[str, object]) -> Iterator[tuple[str, Work]]:
    def get(path: str, headers: dict[str, str]) -> bytes:
        response = client.get(path, headers=headers)
        if response.status_code >= 400:
            raise click.ClickException(f"{path} answered {response.status}.")
        return response.data

    page = b""
    for name, path, headers in page_requests(parts, METRICS_TOKEN):
        body = get(path, headers)
        # Most routes give htmx the whole page again.
        if "HX-Request" not in headers or (b"<html" in page and body and b"<html" not in body):
            yield name, partial(get, path, headers)
        page = body


def writes(client: Client, parts: dict[str, object]) -> Iterator[tuple[str, Work]]:
    member, serial, barcode = Visitor(client), count(1), parts["barcode"]
    stranger = Visitor(client.application.test_client())
    secret = client.application.config["STRIPE_WEBHOOK_SECRET"]

    def send(visitor: Visitor, route: str, options: Callable[[int], dict]) -> None:
        response = visitor.send(*route.split(), **options(next(serial)))
        if response.status_code >= 400:
            raise click.ClickException(f"{route} answered {response.status}.")

    def new_read(number: int) -> dict:
        new, text = barcode_number(10**8 + number), label(number)
        receipt = receipt_for(caller_of(users.get_user(MEMBER)), new, text)
        return {"json": {"barcode": new, "text": text, "receipt": receipt}}

    def new_event(number: int) -> dict:
        about = {"object": {"customer": f"cus_{MEMBER}"}}
        body = json.dumps({"id": f"evt_{number}", "type": "invoice.paid", "data": about})
        signature = stripe.WebhookSignature.generate_signature_header(body, secret)
        return {"data": body, "headers": {"Stripe-Signature": signature}}

    def new_report(number: int) -> dict:
        return {"json": {"barcode": barcode_number(number), "reason": "Not this pack."}}

    def new_account(number: int) -> dict:
        return {"data": {"email": f"joins{number}@example.com", "password": "only for a benchmark"}}

    def new_buyer(number: int) -> dict:
        token = tokens.issue_api_token(users.create_account(f"buys{number}@example.com").id, "Shop")
        return {"json": {}, "headers": {"Authorization": f"Bearer {token}"}}

    profile = {"conditions": ["ibs", "coeliac", "milk"], "consent": True}
    for visitor, route, options in (
        (member, "POST /api/devices", lambda _: {}),
        (member, "PUT /api/profile", lambda _: {"json": profile}),
        (member, "POST /api/contributions", new_read),
        (member, "POST /api/reports", new_report),
        (member, "POST /me/saved", lambda _: {"data": {"barcode": barcode}}),
        (member, "POST /admin/users/2/suspend", lambda _: {"data": {"reason": "A benchmark"}}),
        (stranger, "POST /api/checkout", new_buyer),
        (stranger, "POST /register", new_account),
        (stranger, "POST /webhooks/stripe", new_event),
    ):
        yield route, partial(send, visitor, route, options)


def jobs_and_commands() -> Iterator[tuple[str, Work]]:
    serial = count(1)

    def add_user() -> None:
        tokens.issue_api_token(users.create_account(f"new{next(serial)}@example.com").id, "bench")
        db.session.commit()

    def announce_a_chunk() -> None:
        db.session.execute(update(Settlement).values(announced_at=None))
        announcements.announce_months()

    def send_a_chunk() -> None:
        for _ in range(MAILS):
            mail.queue("someone@example.com", "A benchmark", "Hello.", user_id=None)
        db.session.commit()
        mail.send_due()

    yield "munchable users add", add_user
    yield "munchable jobs list", statuses
    for job in all_jobs():
        if job.dry_run:
            yield f"job {job.name} --dry-run", lambda job=job: list(job.dry_run())
    for name in ("settle-rewards", notices.JOB):
        yield f"job {name}", partial(runner.run_alone, name)
    yield f"job {apply.JOB}: finding work", apply.mark_unfinished
    yield f"job {announcements.JOB}: {announcements.CHUNK} users", announce_a_chunk
    yield f"job {mail.JOB}: {MAILS} messages", send_a_chunk
    yield "job repair-vouchers", repair.repair_vouchers
    yield "audit: months", month_audit.audit_problems
    yield "audit: referrals", referral_audit.audit_problems


def timed(work: Work) -> tuple[float, float]:
    """Milliseconds of CPU and of wall time. Slow work gets fewer rounds."""
    cpu, wall = [], []
    while len(wall) < ROUNDS and sum(wall) < SECONDS_EACH:
        started = time.process_time(), time.perf_counter()
        work()
        cpu.append(time.process_time() - started[0])
        wall.append(time.perf_counter() - started[1])
        db.session.rollback()
    return 1000 * median(cpu), 1000 * median(wall)


def measure(url: str, scale: int) -> Times:
    app = create_app(database_url=url, secret_key="bench")
    app.test_client_class = Client
    with app.app_context():
        started = time.perf_counter()
        parts = populate(USERS * scale, MONTHS * scale, products_a_month=30, rare=1000)
        if is_postgres():
            with db.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
                connection.execute(text("VACUUM ANALYZE"))
        click.echo(f"Built {scale}x in {time.perf_counter() - started:.0f} s", err=True)
        open_console(client := app.test_client(), users.get_user(MEMBER))
        everything = chain(pages(client, parts), writes(client, parts), jobs_and_commands())
        with connected(app, clock.source, Switches()):
            times = {name: timed(work) for name, work in everything}
        db.session.remove()
        db.engine.dispose()
    return times


def report(database: str, usual: Times, large: Times, scale: int) -> None:
    click.echo(f"\n{database + ', CPU / wall ms':<58}{'1x':>15}{f'{scale}x':>19}{'ratios':>16}")
    for name in sorted(usual, key=lambda name: -large[name][1]):
        (cpu, wall), (large_cpu, large_wall) = usual[name], large[name]
        click.echo(
            f"{name[:57]:<58}{cpu:6.1f} /{wall:7.1f}{large_cpu:9.1f} /{large_wall:8.1f}"
            f"{large_cpu / cpu:9.1f} /{large_wall / wall:5.1f}"
        )


@click.command()
@click.option("--scale", default=10, type=click.IntRange(1, 10), help="Of the larger size.")
@click.option("--only", type=click.Choice(["sqlite", "postgresql"]))
def main(scale: int, only: str | None) -> None:
    clock.source = Clock()
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        os.environ.update(
            MUNCHABLE_HOME=folder, RATELIMIT_ENABLED="false", MUNCHABLE_METRICS_TOKEN=METRICS_TOKEN
        )
        smtp = Controller(Sink(), hostname="127.0.0.1", port=free_port())
        smtp.start()
        stack.callback(smtp.stop)
        os.environ["SMTP_URL"] = f"smtp://127.0.0.1:{smtp.port}"
        settings.cache_clear()
        files = (f"sqlite:///{folder}/{number}.db" for number in count())
        databases = {} if only == "postgresql" else {"SQLite": partial(next, files)}
        if only != "sqlite":
            databases["PostgreSQL"] = stack.enter_context(closing(Postgres())).new_database
        for name, new_database in databases.items():
            usual = measure(new_database(), 1)
            report(name, usual, measure(new_database(), scale) if scale > 1 else usual, scale)


if __name__ == "__main__":
    main()

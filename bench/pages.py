"""Every route and the jobs, at two sizes on both databases.

The usual size is 10,000 users, 100,000 products and a Premium member with six months of history.
The other is ten times each. Times are medians, in this process: CPU, then wall, which on PostgreSQL
includes the server's work. `bench.settlement`, `bench.applying` and `bench.referrals` time the jobs
when they have much to do; here most find little, as on most days.
"""

import os
import re
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import chain, count
from statistics import median

import click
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
from app.local.world import World
from app.referrals import audit as referral_audit
from app.referrals import repair
from app.rewards import apply, notices
from jobs import runner
from jobs.schedule import all_jobs
from jobs.status import statuses
from sandbox.switches import Switches
from tests.admin.support import open_console
from tests.conftest import Client, Clock
from tests.money import connected
from tests.population import MEMBER, populate
from tests.production.routes import page_requests
from tests.servers import Postgres, free_port
from tests.writes.tour import Tour

USERS, MONTHS = 10_000, 6
METRICS_TOKEN = "bench"
MAILS = 50
ROUNDS, SECONDS_EACH = 5, 1
CONVERTER = re.compile(r"<[^<>]*:")

Work = Callable[[], object]
# CPU and wall time.
Sample = tuple[float, float]
Times = dict[str, Sample]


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


@contextmanager
def timing(samples: list[Sample]) -> Iterator[None]:
    cpu, wall = time.process_time(), time.perf_counter()
    yield
    samples.append((time.process_time() - cpu, time.perf_counter() - wall))


def sample(client: Client, parts: dict[str, object], world: World) -> dict[str, list[Sample]]:
    """Slow reads and jobs get fewer rounds. The writes come last, because they add to the data."""
    samples: dict[str, list[Sample]] = defaultdict(list)
    for name, work in chain(pages(client, parts), jobs_and_commands()):
        taken = samples[name]
        while len(taken) < ROUNDS and sum(wall for _, wall in taken) < SECONDS_EACH:
            with timing(taken):
                work()
            db.session.rollback()
    tour = Tour(client, world)
    for number in range(ROUNDS):
        for write in tour.round(number):
            write.send(timing(samples[write.name]))
    return samples


def measure(url: str, scale: int) -> Times:
    app = create_app(database_url=url, secret_key="bench", BASE_URL="http://localhost")
    app.test_client_class = Client
    with app.app_context():
        started = time.perf_counter()
        parts = populate(USERS * scale, MONTHS * scale, products_a_month=30, rare=1000)
        if is_postgres():
            with db.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
                connection.execute(text("VACUUM ANALYZE"))
        click.echo(f"Built {scale}x in {time.perf_counter() - started:.0f} s", err=True)
        open_console(client := app.test_client(), users.get_user(MEMBER))
        with connected(app, clock.source, Switches()) as world:
            samples = sample(client, parts, world)
        db.session.remove()
        db.engine.dispose()
    return {
        name: tuple(1000 * median(seconds) for seconds in zip(*taken, strict=True))
        for name, taken in samples.items()
    }


def report(database: str, usual: Times, large: Times, scale: int) -> None:
    click.echo(f"\n{database + ', CPU / wall ms':<58}{'1x':>15}{f'{scale}x':>19}{'ratios':>16}")
    for name in sorted(usual, key=lambda name: -large[name][1]):
        (cpu, wall), (large_cpu, large_wall) = usual[name], large[name]
        short = CONVERTER.sub("<", name)
        click.echo(
            f"{short:<58}{cpu:6.1f} /{wall:7.1f}{large_cpu:9.1f} /{large_wall:8.1f}"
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

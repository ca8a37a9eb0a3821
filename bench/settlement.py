"""The earn pass beside the bare SQL aggregate of servable products, on both databases.

The target is at most 3 times the aggregate's time, in under 300 MB, for 100,000 contributors and
1,000,000 products. Each is timed by the clock in a fresh process, on the same data.
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from datetime import timedelta
from functools import partial
from statistics import median

import click
from sqlalchemy import case, delete, func, literal, literal_column, select, text, true

from app.accounts.models import User
from app.catalog.models import Product, Revision
from app.contributions.audit import audit_problems
from app.contributions.models import ContributionReward, Earning, LeftOut, Settlement
from app.contributions.periods import period_of
from app.contributions.settlement import settle_months
from app.core import clock
from app.core.database import UtcDateTime, db, is_postgres
from app.factory import create_app
from app.rewards.models import LedgerEntry
from tests.population import fill, numbers
from tests.servers import Postgres

MAX_RATIO = 3
MAX_MEGABYTES = 300
LONG_ENOUGH_AGO = clock.now() - timedelta(days=62)
PERIOD, SAVED_AT = period_of(LONG_ENOUGH_AGO), literal(LONG_ENOUGH_AGO, UtcDateTime)
LABEL = "Wheat flour, sugar, sunflower oil, cocoa, salt, raising agent. May contain nuts. " * 3

# Left to itself SQLite takes either query by an index on users, which is four times slower than
# reading straight through. Adding 0, or "", keeps it from the index and the peer at its best.
ZERO = literal_column("0")


def bare_aggregate():
    """Each contributor's count of the month's earning products that are still servable."""
    user, period = Earning.user_id, Earning.period
    if not is_postgres():
        user, period = user + ZERO, period + ""
    counts = select(user, func.count()).join_from(Earning, Revision)
    return counts.where(period == PERIOD, Revision.servable).group_by(user)


def one_table_aggregate():
    """Cheaper, but right only here, where every revision earned and all in one month."""
    user = Revision.user_id + ZERO
    return select(user, func.count()).where(Revision.servable).group_by(user)


@contextmanager
def database(url: str) -> Iterator[None]:
    with create_app(database_url=url, secret_key="bench").app_context():
        yield
        db.session.remove()
        db.engine.dispose()


def populate(contributors: int, products: int) -> None:
    """Contributors take turns, as they do in life. 1% of products and of users do not count."""
    db.create_all()
    n = numbers(contributors)
    confirmed = case((n % 100 != 0, SAVED_AT))
    fill(User, id=n, fs_uniquifier=n.cast(db.String), confirmed_at=confirmed)
    n = numbers(products)
    barcode = (n.cast(db.BigInteger) + 9_520_000_000_000).cast(db.String)
    user_id = n.cast(db.BigInteger) * 7919 % contributors + 1
    fill(Product, barcode=barcode)
    fill(
        Revision,
        id=n,
        barcode=barcode,
        text=literal(LABEL),
        source=literal("contribution"),
        confident=true(),
        state=case((n % 101 == 0, "out_of_service"), else_="in_service"),
        user_id=user_id,
    )
    fill(
        Earning,
        revision_id=n,
        user_id=user_id,
        barcode=barcode,
        period=literal(PERIOD),
        earned_at=SAVED_AT,
    )
    db.session.commit()


def unsettle() -> None:
    for model in (LedgerEntry, ContributionReward, LeftOut, Settlement):
        db.session.execute(delete(model))
    db.session.commit()
    if is_postgres():
        # A month's rows are at least a week old when it settles, so autovacuum has been by.
        with db.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.execute(text("VACUUM ANALYZE"))


def fetch(query) -> None:
    db.session.connection().execute(query()).all()


def timed(url: str, work: Callable[[], object]) -> tuple[float, float]:
    """Seconds, and this process's peak megabytes."""
    with database(url):
        db.session.execute(select(User).limit(1))
        started = time.perf_counter()
        work()
        seconds = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)


def in_fresh_process(url: str, work: Callable[[], object]) -> tuple[float, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(timed, url, work).result()


def check_rewards() -> None:
    confirmed = set(db.session.scalars(select(User.id).where(User.confirmed_at.is_not(None))))
    expected = {user: n for user, n in db.session.execute(bare_aggregate()) if user in confirmed}
    paid = db.session.execute(select(ContributionReward.user_id, ContributionReward.new_products))
    if dict(paid.all()) != expected or audit_problems():
        raise click.ClickException("The earn pass disagrees with the aggregate.")


def compare(name: str, url: str, contributors: int, products: int, rounds: int) -> None:
    bare, one_table, passes = [], [], []
    with database(url):
        populate(contributors, products)
        for _ in range(rounds):
            unsettle()
            bare.append(in_fresh_process(url, partial(fetch, bare_aggregate))[0])
            one_table.append(in_fresh_process(url, partial(fetch, one_table_aggregate))[0])
            passes.append(in_fresh_process(url, settle_months))
        check_rewards()
    idle, _ = in_fresh_process(url, settle_months)
    seconds, megabytes = median(s for s, _ in passes), max(m for _, m in passes)
    ratio = seconds / median(bare)
    click.echo(
        f"{name}: aggregate {median(bare):.2f} s, earn pass {seconds:.2f} s, "
        f"with nothing to settle {1000 * idle:.0f} ms\n"
        f"  {ratio:.2f} times (at most {MAX_RATIO}): {'met' if ratio <= MAX_RATIO else 'MISSED'}\n"
        f"  {seconds / median(one_table):.2f} times a count of the revisions table alone\n"
        f"  {megabytes:.0f} MB (under {MAX_MEGABYTES}): "
        f"{'met' if megabytes < MAX_MEGABYTES else 'MISSED'}"
    )


@click.command()
@click.option("--contributors", default=100_000)
@click.option("--products", default=1_000_000)
@click.option("--rounds", default=3)
@click.option("--only", type=click.Choice(["sqlite", "postgresql"]))
def main(contributors: int, products: int, rounds: int, only: str | None) -> None:
    if only != "postgresql":
        with tempfile.TemporaryDirectory() as folder:
            compare("SQLite", f"sqlite:///{folder}/bench.db", contributors, products, rounds)
    if only != "sqlite":
        with closing(Postgres()) as server:
            compare("PostgreSQL", server.new_database(), contributors, products, rounds)


if __name__ == "__main__":
    main()

"""A signed-up user with two settled months behind them, made by the code that real users meet."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from dateutil.relativedelta import relativedelta

from app.accounts.caller import Caller
from app.accounts.users import create_account
from app.catalog import reports, revisions
from app.contributions import receipts, saving, settlement
from app.core import clock, facts
from app.core.database import db
from app.labels.read import Read
from app.local.samples import BRAND, KNOWN, Sample
from app.scans.profiles import save_profile

EMAIL = "demo@example.com"
PASSWORD = "munchable-demo"
ADDED = "demo-added"
MONTHS_AGO = (3, 3, 3, 3, 2, 2, 2, 0, 0)


def add_once() -> None:
    if facts.read(ADDED):
        return
    caller = Caller(user_id=create_account(EMAIL, password=PASSWORD).id, confirmed=True)
    facts.write(ADDED, clock.now().isoformat())
    save_profile(caller, ["coeliac", "lactose"], consent=True)
    for sample, months in zip(KNOWN, MONTHS_AGO, strict=True):
        with _as_at(clock.now() - relativedelta(months=months)):
            _contribute(caller, sample)
    settlement.settle_months()


def _contribute(caller: Caller, sample: Sample) -> None:
    read = Read(sample.label, sample.label, "", "", confidence=1.0)
    receipt = receipts.issue(caller, sample.barcode, read)
    saving.save(caller, sample.barcode, read.text, receipt, name=sample.name, brand=BRAND)
    # As an operator would, so that other visitors see a clear verdict too.
    reports.vouch(revisions.history(sample.barcode)[0].id)
    db.session.commit()


@contextmanager
def _as_at(moment: datetime) -> Iterator[None]:
    real, clock.source = clock.source, moment.timestamp
    try:
        yield
    finally:
        clock.source = real

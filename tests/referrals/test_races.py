"""Separate processes, made to meet between deciding and writing."""

from collections import Counter
from functools import partial

import pytest
from sqlalchemy import MetaData, UniqueConstraint

from app.core.database import db
from app.referrals import repair, validation
from tests.racing import race
from tests.referrals.support import delete_entry, give_voucher, new_card, problems, rewards

pytestmark = pytest.mark.both_databases

WRITING = "app.referrals.decisions.carry_out"
# Each process gets referral 1 and then no more, as when one has stalled past its lease.
SAME_ROW = {"app.referrals.validation._claim": partial(next, iter([1]), None)}


def no_lock(kind, *keys):
    pass


def drop_the_unique_origin():
    """Rebuilds the ledger, which is still empty: SQLite cannot drop a constraint."""
    db.session.commit()
    copy = MetaData()
    tables = {name: table.to_metadata(copy) for name, table in db.metadata.tables.items()}
    entries, both = tables["ledger_entries"], [tables["ledger_entries"], tables["allocations"]]
    entries.constraints = {c for c in entries.constraints if not isinstance(c, UniqueConstraint)}
    copy.drop_all(db.engine, both)
    copy.create_all(db.engine, both)


def two_passes(app, **options):
    return sum(race(app, *[validation.check_due] * 2, meet_at=WRITING, **options), Counter())


def test_two_passes_on_one_referral_pay_once(app, sponsor, friend):
    friend.set_clock(friend.day(16))
    assert two_passes(app, replacing=SAME_ROW) == {"validated": 1, "overtaken": 1}
    assert (len(rewards(sponsor)), len(rewards(friend)), problems()) == (1, 1, [])


def test_with_the_guards_off_they_pay_twice(app, sponsor, friend):
    drop_the_unique_origin()
    friend.set_clock(friend.day(16))
    guards_off = {**SAME_ROW, "app.referrals.decisions.lock": no_lock}
    assert two_passes(app, replacing=guards_off, patience=60) == {"validated": 2}
    assert rewards(sponsor) == [("referral_sponsor", 50)] * 2
    assert any("holds 100%" in problem for problem in problems())


def test_two_workers_share_the_morning_and_one_card_pays_one_sponsor(app, make_buyer, refer):
    card = new_card()
    friends = [refer(card), refer(card, by=make_buyer())]
    friends[0].set_clock(friends[0].day(16))
    validation.start_morning()
    assert two_passes(app) == {"validated": 1, "pending": 1}


def test_a_validation_and_a_repair_give_each_voucher_one_use(configure, app, sponsor, friend):
    configure(MUNCHABLE_VOUCHER_TIERS="1")
    delete_entry(give_voucher(sponsor.id, tier=3).origin)
    # The lock alone must be enough.
    drop_the_unique_origin()
    friend.set_clock(friend.day(16))
    validation.start_morning()
    tasks = (validation.check_due, repair.repair_vouchers, repair.repair_vouchers)
    outcomes = sum(race(app, *tasks, meet_at="app.rewards.ledger.grant"), Counter())
    assert (outcomes["validated"], outcomes["restored"], outcomes["failed"]) == (1, 1, 0)
    assert sorted(rewards(sponsor)) == [("referral_sponsor", 50)] + [("voucher", 100)] * 2

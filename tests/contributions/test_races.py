"""Real threads on real connections. A pause after each decision holds the race open."""

import time
from functools import partial

import pytest

from app.catalog import revisions
from app.contributions import saving, settlement, top_ups
from app.contributions.announcements import announce_months
from app.contributions.audit import audit_problems
from app.contributions.settlement import settle_months
from app.core.database import db
from app.core.models import Mail
from tests.contributions.support import (
    at_once,
    caller_of,
    contribute,
    contribute_many,
    dismiss,
    label,
    ledger_entries,
    new_barcode,
    receipt_for,
    rewards,
    take_out_of_service,
)

pytestmark = pytest.mark.both_databases


def pause_after(monkeypatch, module, name, seconds=0.15):
    original = getattr(module, name)

    def slow(*args, **kwargs):
        result = original(*args, **kwargs)
        time.sleep(seconds)
        return result

    monkeypatch.setattr(module, name, slow)


def reasons_of_saves_at_once(*saves):
    return sorted(at_once(*(lambda save=save: contribute(*save).reason for save in saves)))


def test_of_two_people_saving_at_once_one_earns(make_user, monkeypatch):
    pause_after(monkeypatch, revisions, "has_servable")
    barcode = new_barcode()
    saves = [(caller_of(make_user()), barcode) for _ in range(2)]
    assert reasons_of_saves_at_once(*saves) == ["already_known", "new_product"]


def test_without_the_lock_both_would_earn(make_user, monkeypatch):
    monkeypatch.setattr(saving, "lock", lambda *keys: None)
    monkeypatch.setattr(saving, "lock_living", lambda *keys: None)
    pause_after(monkeypatch, revisions, "has_servable", seconds=1)
    barcode = new_barcode()
    saves = [(caller_of(make_user()), barcode) for _ in range(2)]
    assert reasons_of_saves_at_once(*saves) == ["new_product", "new_product"]


def test_saving_at_once_cannot_pass_the_daily_limit(user, monkeypatch, configure):
    configure(MUNCHABLE_DAILY_EARNING_LIMIT=1)
    pause_after(monkeypatch, saving, "history_of")
    saves = [(caller_of(user),)] * 3
    assert reasons_of_saves_at_once(*saves) == ["daily_limit", "daily_limit", "new_product"]


def test_one_request_sent_twice_at_once_saves_once_and_gets_one_answer(user, monkeypatch):
    pause_after(monkeypatch, revisions, "has_servable")
    request = caller_of(user), new_barcode(), label(1)
    receipt = receipt_for(*request)

    first, second = at_once(*[lambda: saving.save(*request, receipt).as_json()] * 2)

    assert first == second
    assert first["earned"]
    assert len(revisions.history(request[1])) == 1


def test_passes_at_once_settle_and_announce_each_month_once(make_user, clock, monkeypatch):
    monkeypatch.setattr(settlement, "USERS_PER_TRANSACTION", 2)
    pause_after(monkeypatch, settlement, "due_periods")
    for _ in range(5):
        contribute(make_user())
    clock.set("2027-04-09")

    assert sum(run["settled"] for run in at_once(settle_months, settle_months)) == 5
    assert sum(run["announced"] for run in at_once(announce_months, announce_months)) == 5
    assert list(ledger_entries().values()) == [2] * 5
    assert db.session.query(Mail).count() == 5


@pytest.mark.parametrize("first", ["the pass", "the dismissal"])
def test_reports_dismissed_during_the_pass_are_paid_once(user, clock, monkeypatch, first):
    revision_id = take_out_of_service(contribute_many(user, 2)[0])
    clock.set("2027-04-09")
    actions = [settle_months, partial(dismiss, revision_id)]
    if first == "the pass":
        pause_after(monkeypatch, settlement, "_leave_out_what_does_not_count", seconds=0.3)
    else:
        pause_after(monkeypatch, top_ups, "top_up", seconds=0.3)
        actions.reverse()

    at_once(actions[0], lambda: time.sleep(0.1) or actions[1]())

    assert rewards() == [(user.id, "2027-03", 2, 4)]
    assert sum(ledger_entries().values()) == 4
    assert audit_problems() == []

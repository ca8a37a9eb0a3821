import pytest
from sqlalchemy import event

from app.accounts import users
from app.catalog import reports
from app.contributions import personal_data, settlement
from app.contributions.settlement import settle_months
from app.core import pauses
from app.core.database import db
from app.rewards import ledger
from tests.contributions.support import (
    contribute,
    contribute_many,
    dismiss,
    ledger_entries,
    rewards,
    take_out_of_service,
)

pytestmark = pytest.mark.usefixtures("the_audit_agrees_afterwards")

SETTLEMENT = "2027-04-08T04:00"


def unconfirmed(user):
    user.confirmed_at = None
    db.session.commit()
    return user


@pytest.mark.both_databases
def test_a_month_settles_at_four_on_the_eighth_and_never_sooner(user, clock):
    contribute_many(user, 3)

    clock.set("2027-04-08T03:59:59")
    assert settle_months() == {}
    assert rewards() == []

    clock.set(SETTLEMENT)
    assert settle_months() == {"settled": 1}
    assert rewards() == [(user.id, "2027-03", 3, 6)]
    assert ledger_entries() == {f"contribution:{user.id}:2027-03": 6}


def test_the_settlement_moment_is_a_setting(user, clock, configure):
    configure(MUNCHABLE_SETTLEMENT_DAY=2, MUNCHABLE_SETTLEMENT_HOUR=9)
    contribute(user)
    clock.set("2027-04-02T09:00")
    assert settle_months() == {"settled": 1}


def test_a_second_run_changes_nothing(user, clock):
    barcode = contribute(user).barcode
    clock.set(SETTLEMENT)
    settle_months()
    take_out_of_service(barcode)

    assert settle_months() == {}
    assert rewards() == [(user.id, "2027-03", 1, 2)]


@pytest.mark.both_databases
def test_a_month_is_capped_at_one_free_month(user, clock, configure):
    configure(MUNCHABLE_PERCENT_PER_PRODUCT=40)
    contribute_many(user, 3)
    clock.set(SETTLEMENT)
    settle_months()
    assert rewards() == [(user.id, "2027-03", 3, 100)]


def test_a_product_belongs_to_the_utc_month_in_which_it_was_saved(user, clock):
    for moment in ("2027-12-31T23:59:59", "2028-01-01T00:00:00", "2028-01-31T23:59:59"):
        clock.set(moment)
        contribute(user)
    clock.set("2028-02-08T04:00")
    settle_months()
    assert rewards() == [(user.id, "2027-12", 1, 2), (user.id, "2028-01", 2, 4)]


def test_every_month_missed_in_an_outage_settles_once(user, clock):
    for day in ("2027-03-10", "2027-05-10", "2027-06-10"):
        clock.set(day)
        contribute(user)
    clock.set("2027-07-07")

    assert settle_months() == {"settled": 2}
    assert [period for _, period, _, _ in rewards()] == ["2027-03", "2027-05"]


@pytest.mark.both_databases
def test_only_products_that_are_still_servable_count(make_user, clock):
    user, unlucky = make_user(), make_user()
    _, reported, retired = contribute_many(user, 3)
    take_out_of_service(reported)
    reports.retire(take_out_of_service(retired))
    take_out_of_service(contribute(unlucky).barcode)
    clock.set(SETTLEMENT)

    assert settle_months(dry_run=True) == {"settled": 1}
    assert rewards() == []
    assert settle_months() == {"settled": 1}
    assert rewards() == [(user.id, "2027-03", 1, 2)]


def test_reports_dismissed_before_settlement_cost_nothing_and_pay_nothing_early(user, clock):
    dismiss(take_out_of_service(contribute(user).barcode))
    assert ledger_entries() == {}

    clock.set(SETTLEMENT)
    settle_months()
    assert ledger_entries() == {f"contribution:{user.id}:2027-03": 2}


@pytest.mark.both_databases
def test_reports_dismissed_after_settlement_grant_the_missing_percent_once(user, clock):
    _, barcode = contribute_many(user, 2)
    revision_id = take_out_of_service(barcode)
    clock.set(SETTLEMENT)
    settle_months()

    dismiss(revision_id)
    dismiss(take_out_of_service(barcode))
    settle_months()

    assert rewards() == [(user.id, "2027-03", 2, 4)]
    month = f"contribution:{user.id}:2027-03"
    assert ledger_entries() == {month: 2, f"{month}:2": 2}


def test_a_month_in_which_nothing_counted_can_be_topped_up(user, clock):
    revision_ids = [take_out_of_service(barcode) for barcode in contribute_many(user, 2)]
    clock.set(SETTLEMENT)
    assert settle_months() == {}

    for revision_id in revision_ids:
        dismiss(revision_id)

    assert rewards() == [(user.id, "2027-03", 2, 4)]
    assert list(ledger_entries().values()) == [2, 2]


def test_top_ups_stay_within_the_cap(user, clock, configure):
    configure(MUNCHABLE_PERCENT_PER_PRODUCT=40)
    revision_ids = [take_out_of_service(barcode) for barcode in contribute_many(user, 4)[2:]]
    clock.set(SETTLEMENT)
    settle_months()

    for revision_id in revision_ids:
        dismiss(revision_id)

    assert rewards() == [(user.id, "2027-03", 4, 100)]
    assert sorted(ledger_entries().values()) == [20, 80]


def test_a_product_that_was_paid_is_not_paid_again_when_later_reports_are_dismissed(user, clock):
    barcode = contribute(user).barcode
    clock.set(SETTLEMENT)
    settle_months()
    dismiss(take_out_of_service(barcode))
    assert sum(ledger_entries().values()) == 2


@pytest.mark.both_databases
def test_someone_who_confirms_late_gets_their_months_at_the_next_run(user, clock):
    contribute_many(unconfirmed(user), 2)
    clock.set("2027-04-01")
    contribute(user)
    clock.set("2027-05-20")
    assert settle_months() == {}

    user.confirmed_at = clock.now
    db.session.commit()

    assert settle_months(dry_run=True) == {"topped_up": 2}
    assert settle_months() == {"topped_up": 2}
    assert rewards() == [(user.id, "2027-03", 2, 4), (user.id, "2027-04", 1, 2)]
    assert settle_months() == {}


def test_dismissing_reports_pays_nobody_who_is_unconfirmed(user, clock):
    revision_id = take_out_of_service(contribute(unconfirmed(user)).barcode)
    clock.set(SETTLEMENT)
    settle_months()
    dismiss(revision_id)
    assert ledger_entries() == {}


def test_a_suspended_users_month_waits_until_they_are_reinstated(user, clock):
    contribute(user)
    user.active = False
    clock.set(SETTLEMENT)
    assert settle_months() == {}
    user.active = True
    assert settle_months() == {"topped_up": 1}


def test_a_deleted_user_gets_nothing(user, clock):
    contribute(user)
    personal_data.erase(user.id)
    users.erase(user.id)
    clock.set(SETTLEMENT)
    assert settle_months() == {}
    assert ledger_entries() == {}


@pytest.mark.both_databases
def test_a_pass_that_dies_keeps_rows_and_entries_together_and_is_finished_later(
    make_user, clock, monkeypatch
):
    first, second, third = make_user(), make_user(), make_user()
    contribute(first)
    _, doubted = contribute_many(second, 2)
    _, reported_later = contribute_many(third, 2)
    revision_id = take_out_of_service(doubted)
    clock.set(SETTLEMENT)
    monkeypatch.setattr(settlement, "USERS_PER_TRANSACTION", 1)
    grant_many = ledger.grant_many

    def die_at_the_second_user(query):
        if ledger_entries():
            raise ConnectionError
        grant_many(query)

    with monkeypatch.context() as patch:
        patch.setattr(ledger, "grant_many", die_at_the_second_user)
        with pytest.raises(ConnectionError):
            settle_months()
    db.session.rollback()
    assert rewards() == [(first.id, "2027-03", 1, 2)]

    dismiss(revision_id)
    take_out_of_service(reported_later)
    settle_months()

    assert [percent for *_, percent in rewards()] == [2, 4, 2]


@pytest.mark.both_databases
def test_someone_who_is_paid_and_leaves_during_a_pause_holds_up_nobody(
    make_user, clock, monkeypatch
):
    leaver, other = make_user(), make_user()
    barcode = contribute(leaver).barcode
    contribute(other)
    clock.set(SETTLEMENT)
    with monkeypatch.context() as patch:
        patch.setattr(settlement, "USERS_PER_TRANSACTION", 1)
        patch.setattr(settlement, "must_break_off", lambda job: bool(rewards()))
        assert settle_months() == {"settled": 1}
    personal_data.erase(leaver.id)
    users.erase(leaver.id)
    take_out_of_service(barcode)

    assert settle_months() == {"settled": 1}
    assert rewards() == [(leaver.id, "2027-03", 1, 2), (other.id, "2027-03", 1, 2)]


def test_a_pause_stops_the_pass_and_loses_nothing(user, clock):
    contribute(user)
    clock.set(SETTLEMENT)
    pauses.pause("settle-rewards")
    assert settle_months() == {}
    pauses.resume("settle-rewards")
    assert settle_months() == {"settled": 1}


def test_a_run_with_nothing_to_settle_makes_three_reads(user, clock):
    contribute(user)
    clock.set("2028-04-09")
    settle_months()
    statements = []
    event.listen(db.engine, "before_cursor_execute", lambda *call: statements.append(call[2]))

    settle_months()

    assert [statement.split()[0] for statement in statements] == ["SELECT"] * 3

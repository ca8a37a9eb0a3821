from datetime import timedelta

import pytest
from sqlalchemy import update

from app.core import pauses
from app.core.database import db
from app.core.errors import Refusal
from app.referrals import audit, oversight, repair, sponsors, vouchers
from app.referrals.models import State
from app.rewards import audit as ledger_audit
from app.rewards import ledger
from app.rewards.models import LedgerEntry
from app.site import everything
from jobs import runner
from sandbox.faults import Faults
from tests.referrals.support import delete_entry, give_voucher, mail_to, problems, rewards


def statuses(owner):
    return [held.status for held in oversight.vouchers_of(owner.id)]


def test_the_third_referral_brings_a_free_month_that_reaches_the_bills_once(sponsor, refer):
    sponsor.subscribe()
    friends = [refer() for _ in range(3)]
    friends[0].reach_day(16)
    assert rewards(sponsor) == [("referral_sponsor", 50)] * 3 + [("voucher", 100)]
    bills = [message.body.split("bill of ")[1].split(".")[0] for message in mail_to(sponsor)]
    assert bills == ["10 April 2027"] * 2 + ["10 May 2027"] * 2
    assert (statuses(sponsor), problems()) == (["pending"], [])


def test_each_tier_gives_one_voucher_however_often_it_is_reached(make_user, user):
    issued = {}
    for count in range(1, 27):
        sponsors.attach(make_user().id, user.id).state = State.VALIDATED
        vouchers.issue_earned(user.id)
        issued.setdefault(len(rewards(user)), count)
        if count == 3:
            oversight.delete_voucher(1, "A mistake.")
    assert issued == {0: 1, 1: 3, 2: 10, 3: 25}
    assert statuses(user) == ["deleted", "pending", "pending"]


@pytest.mark.both_ways
def test_repair_returns_a_use_whose_renewal_was_voided_unannounced(world, stripe, buyer):
    """Half of the voucher shares a bill with an older reward, so the rest leaves a sum due."""
    buyer.grant(50)
    give_voucher(buyer.id)
    buyer.subscribe("4000000000000341")
    buyer.renew()
    assert (buyer.bills, statuses(buyer)) == ([0, 500], ["consumed"])

    world.stripe.faults = Faults(drop_webhook=1)
    stripe.invoices.void_invoice(buyer.invoices[1]["id"])
    world.stripe.act.change_card(buyer.customer, "4242424242424242")
    assert runner.run_now(repair.JOB)["returned"] == 1
    assert statuses(buyer) == ["pending"]

    world.stripe.faults = Faults()
    buyer.renew()
    buyer.renew()
    assert (buyer.bills, statuses(buyer)) == ([0, 500, 1000], ["consumed"])
    assert (repair.repair_vouchers(), ledger_audit.audit_problems()) == ({}, [])


def test_the_daily_repair_puts_back_a_coupon_removed_in_the_dashboard(world, clock, stripe, buyer):
    buyer.subscribe()
    give_voucher(buyer.id)
    world.catch_up()
    world.stripe.faults = Faults(drop_webhook=1)
    stripe.subscriptions.update(buyer.subscription["id"], {"discounts": ""})
    buyer.skip_to(clock.now + timedelta(days=1))
    assert len(buyer.subscription["discounts"]) == 1
    assert len(rewards(buyer)) == 1


@pytest.mark.both_databases
def test_a_deleted_use_is_restored_once_and_logged(user, caplog):
    delete_entry(give_voucher(user.id).origin)
    assert f"User {user.id} earned 100% as voucher:1, but the ledger holds 0%." in (
        audit.audit_problems()
    )
    assert repair.repair_vouchers() == {"restored": 1}
    assert repair.repair_vouchers() == {"reconciled": 1}
    assert (rewards(user), statuses(user)) == ([("voucher", 100)], ["pending"])
    assert caplog.text.count("had no use") == 1


def test_a_use_deleted_on_its_way_or_once_spent_gives_no_second_free_month(world, stripe, buyer):
    buyer.subscribe()
    origin = give_voucher(buyer.id).origin
    world.catch_up()
    # A try that was closed drew on the use too.
    stripe.subscriptions.update(buyer.subscription["id"], {"discounts": ""})
    world.catch_up()

    for status in ("applying", "applied"):
        delete_entry(origin)
        assert ledger_audit.audit_problems()
        assert runner.run_now(repair.JOB)["restored"] == 1
        assert (buyer.statuses, ledger_audit.audit_problems()) == ([status], [])
        buyer.renew()
    assert buyer.bills == [1000, 0, 1000]


def test_deleting_a_voucher_takes_its_coupon_off_and_repair_leaves_it_alone(world, buyer):
    buyer.subscribe()
    voucher = give_voucher(buyer.id)
    world.catch_up()
    delete_entry(voucher.origin)
    oversight.delete_voucher(voucher.id, "Earned by fraud.")
    with pytest.raises(Refusal, match="already"):
        oversight.delete_voucher(voucher.id, "Again.")
    world.catch_up()
    buyer.renew()
    assert (buyer.bills, statuses(buyer)) == ([1000, 1000], ["deleted"])
    assert ledger_audit.audit_problems() == []

    delete_entry(voucher.origin)
    assert (repair.repair_vouchers(), rewards(buyer)) == ({}, [])


def test_repair_never_replaces_a_withdrawn_use_nor_one_of_a_deleted_account(make_user):
    stays, leaves = make_user(), make_user()
    ledger.withdraw(give_voucher(stays.id).origin, "A mistake.")
    give_voucher(leaves.id)
    everything.erase(leaves.id)
    assert repair.repair_vouchers() == {}
    assert statuses(stays) + statuses(leaves) == ["withdrawn", "deleted"]


def test_repair_passes_a_bad_row_and_stops_at_a_pause(monkeypatch, user):
    for tier in (3, 10, 25):
        delete_entry(give_voucher(user.id, tier).origin)
    restore_use = vouchers.restore_use

    def fail_then_pause(voucher):
        assert voucher.tier != 3
        pauses.pause(repair.JOB)
        return restore_use(voucher)

    monkeypatch.setattr(vouchers, "restore_use", fail_then_pause)
    assert repair.repair_vouchers() == {"failed": 1, "restored": 1}


@pytest.mark.both_databases
def test_the_audit_names_each_way_in_which_referrals_and_the_ledger_can_differ(
    configure, clock, sponsor, friend
):
    configure(MUNCHABLE_VOUCHER_TIERS="1")
    friend.reach_day(16)
    assert audit.audit_problems() == []
    (voucher,) = vouchers.owned_by(sponsor.id)
    sponsors_entry = update(LedgerEntry).where(LedgerEntry.percent == 50)
    referral = friend.referral
    damage = {
        "but the ledger holds 60%": lambda: db.session.execute(sponsors_entry.values(percent=60)),
        "earned 0% as referral_sponsor:in_x": lambda: ledger.grant(
            sponsor.id, "referral_sponsor:in_x", 50
        ),
        "earned 0% as voucher:9": lambda: ledger.grant(sponsor.id, "voucher:9", 100),
        "without 2 referrals": lambda: setattr(voucher, "tier", 2),
        "has no voucher for it": lambda: db.session.delete(voucher),
        "its use still stands": lambda: setattr(voucher, "deleted_at", clock.now),
        "does not know": lambda: setattr(referral, "state", State.SIGNED_UP),
    }
    for problem, do in damage.items():
        do()
        assert problem in "\n".join(audit.audit_problems())
        db.session.rollback()

from datetime import UTC, date, datetime, timedelta

import pytest

from app.core import pauses
from app.core.errors import Refusal
from app.referrals import oversight, validation
from jobs import runner
from sandbox.faults import Faults
from tests.referrals.support import alerts, mail_to, new_card, problems, rewards

JOB = validation.JOB
SECOND = timedelta(seconds=1)


@pytest.mark.both_databases
def test_the_morning_of_day_16_rewards_both_once(sponsor, friend):
    friend.reach_day(15)
    friend.skip_to(friend.day(16) - SECOND)
    assert (friend.state, friend.decisions, rewards(sponsor)) == ("pending", [], [])

    friend.reach_day(16)
    friend.reach_day(17)
    assert rewards(sponsor) == [("referral_sponsor", 50)]
    assert rewards(friend) == [("referral_referee", 25)]
    assert [decision.outcome for decision in friend.decisions] == ["validated"]

    (to_sponsor,), (to_friend,) = mail_to(sponsor), mail_to(friend)
    assert "50% off a month of Premium, worth £5." in to_sponsor.body
    assert "comes off when you subscribe" in to_sponsor.body
    assert "your bill of 10 April 2027" in to_friend.body
    assert "@" not in to_sponsor.body + to_friend.body

    friend.renew()
    sponsor.subscribe()
    assert (friend.bills, sponsor.bills) == ([1000, 750], [500])
    assert problems() == []


@pytest.mark.parametrize("paid", ["2027-03-11T00:00:00", "2027-03-11T23:59:59"])
def test_by_hand_day_15_does_nothing_and_day_16_rewards_at_any_hour(clock, refer, paid):
    clock.set(paid)
    friend = refer()
    friend.set_clock(friend.day(16, hour=0) - SECOND)
    assert runner.run_now(JOB)["validated"] == 0
    friend.set_clock(friend.day(16, hour=0))
    assert runner.run_now(JOB)["validated"] == 1


def test_a_check_that_fails_on_day_16_is_tried_daily_and_passes_on_day_20(sponsor, friend):
    friend.cancel()
    for day in (16, 17, 18, 19):
        friend.reach_day(day)
    assert list(friend.faults) == ["subscription"]
    assert rewards(sponsor) == []

    friend.resume()
    friend.reach_day(20)
    assert [decision.outcome for decision in friend.decisions] == ["pending"] * 4 + ["validated"]


def test_day_45_is_the_last_that_can_reward(refer):
    in_time, too_late = refer(), refer()
    in_time.reach_day(15)
    in_time.user.confirmed_at = too_late.user.confirmed_at = None
    in_time.reach_day(45)

    in_time.user.confirmed_at = in_time.day(45)
    in_time.set_clock(in_time.day(46, hour=0) - SECOND)
    assert runner.run_now(JOB)["validated"] == 1

    too_late.user.confirmed_at = in_time.day(45)
    too_late.set_clock(too_late.day(46, hour=0))
    assert runner.run_now(JOB)["given_up"] == 1
    assert (in_time.state, too_late.state, rewards(too_late)) == ("validated", "given_up", [])
    assert "unconfirmed" in too_late.decisions[-1].reason
    assert validation.check_missed() == {}
    assert (oversight.queue(), alerts()) == ([], [])


def test_an_invoice_of_the_1st_paid_on_the_14th_earns_nothing_before_the_30th(clock, world, invite):
    clock.set("2027-04-01T12:00")
    friend = invite()
    friend.grant(100)
    friend.subscribe("4000000000000341")
    friend.skip_to(datetime(2027, 5, 14, 12, tzinfo=UTC))
    assert friend.state == "signed_up"

    world.stripe.act.pay_invoice(friend.invoices[1]["id"], new_card())
    friend.skip_to(datetime(2027, 5, 29, 23, tzinfo=UTC))
    assert friend.state == "pending"
    friend.skip_to(datetime(2027, 5, 30, 5, tzinfo=UTC))
    assert friend.state == "validated"
    origins = [message.once_key for message in mail_to(friend)]
    assert f"referral_referee:{friend.invoices[1]['id']}" in origins


def test_a_bank_debit_counts_from_the_day_that_it_clears(clock, refer):
    friend = refer("bank:ann")
    assert friend.state == "signed_up"
    friend.skip_to(clock.now + timedelta(days=6))
    assert friend.referral.window.first_day == date(2027, 3, 30)


def test_free_balance_paid_and_below_minimum_invoices_are_not_the_payment(stripe, invite):
    friend = invite()
    friend.grant(100)
    friend.subscribe(new_card())
    credit = {"amount": -1000, "currency": "gbp"}
    stripe.customers.balance_transactions.create(friend.customer, credit)
    friend.renew()
    nearly_free = [{"coupon": stripe.coupons.create({"percent_off": 98}).id}]
    stripe.subscriptions.update(friend.subscription["id"], {"discounts": nearly_free})
    friend.renew()
    assert [invoice["status"] for invoice in friend.invoices] == ["paid"] * 3
    assert friend.state == "signed_up"

    friend.renew()
    assert friend.referral.paid_at.date() == date(2027, 6, 10)


def test_a_payment_with_no_webhook_still_counts_from_its_own_day(world, clock, invite):
    world.stripe.faults = Faults(drop_webhook=1)
    friend = invite()
    world.stripe.act.pay_checkout(friend.checkout(), new_card())
    friend.skip_to(clock.now + timedelta(days=16))
    assert friend.state == "validated"


def test_a_referral_keeps_the_terms_of_the_day_of_signing_up(configure, sponsor, invite, refer):
    early = invite()
    configure(
        MUNCHABLE_SPONSOR_PERCENT=10,
        MUNCHABLE_REFEREE_PERCENT=5,
        MUNCHABLE_REFERRAL_FIRST_CHECK_DAYS=20,
    )
    early.subscribe(new_card())
    late = refer()
    early.reach_day(16)
    assert (rewards(early), late.state) == ([("referral_referee", 25)], "pending")
    late.reach_day(20)
    assert [percent for _, percent in rewards(sponsor) + rewards(late)] == [50, 10, 5]


def test_a_pause_of_20_days_only_delays_the_reward(world, sponsor, friend):
    friend.reach_day(10)
    pauses.pause(JOB)
    friend.reach_day(30)
    assert rewards(sponsor) == []
    for by_hand in (lambda: runner.run_now(JOB), validation.check_missed):
        with pytest.raises(Refusal, match="paused"):
            by_hand()

    pauses.resume(JOB)
    world.catch_up()
    assert rewards(sponsor) == [("referral_sponsor", 50)]


def test_after_a_pause_of_100_days_each_missed_referral_gets_one_check(world, sponsor, refer):
    good, refunded = refer(), refer()
    world.stripe.act.refund(refunded.invoices[0]["id"])
    pauses.pause(JOB)
    good.reach_day(100)
    pauses.resume(JOB)
    good.reach_day(101)
    good.reach_day(102)
    assert (good.state, refunded.state, rewards(sponsor)) == ("missed", "missed", [])
    assert alerts() == ["referral-missed"]
    assert oversight.queue_length() == 2

    assert validation.check_missed() == {"validated": 1, "given_up": 1}
    assert validation.check_missed() == {}
    assert rewards(sponsor) == [("referral_sponsor", 50)]
    assert list(refunded.faults) == ["invoice"]


def test_the_missed_run_need_not_wait_for_the_daily_job(friend):
    friend.set_clock(friend.day(60))
    assert validation.check_missed() == {"validated": 1}


def test_after_60_days_down_those_in_their_window_are_rewarded_and_the_rest_missed(refer):
    old = refer()
    old.reach_day(15)
    young = refer()
    old.reach_day(60)
    assert (old.state, young.state) == ("missed", "validated")


def test_a_stripe_outage_on_the_last_day_is_a_miss_and_not_a_failure(world, sponsor, friend):
    sponsor.user.active = False
    friend.reach_day(44)
    sponsor.user.active = True
    world.stripe.faults = Faults(rate_limit=1)
    friend.reach_day(45)
    friend.reach_day(46)
    assert friend.state == "missed"
    assert validation.check_missed() == {"failed": 1}

    world.stripe.faults = Faults()
    assert validation.check_missed() == {"validated": 1}


def test_a_short_outage_is_retried_the_same_day(world, friend):
    friend.reach_day(15)
    world.stripe.faults = Faults(rate_limit=1)
    friend.reach_day(16)
    assert friend.state == "pending"
    world.stripe.faults = Faults()
    friend.skip_to(friend.day(16, hour=6))
    assert friend.state == "validated"

"""The price is £10 throughout, and amounts are in pence."""

from datetime import timedelta

import pytest

from app.billing.plan import is_premium
from app.core.database import db
from app.core.models import Alert
from app.rewards import ledger
from app.rewards.outlook import outlook
from sandbox.billing import cards
from sandbox.faults import Faults
from tests.rewards.support import ATTACH, fail_every_try

pytestmark = [pytest.mark.both_ways, pytest.mark.usefixtures("the_audit_passes_afterwards")]


def writes(world):
    return [r for r in world.stripe.requests if r.method == "POST" and "/subscriptions/" in r.path]


@pytest.mark.both_databases
def test_a_banked_reward_comes_off_the_first_bill_only(buyer):
    buyer.grant(6)
    buyer.subscribe()
    buyer.renew()
    assert buyer.bills == [940, 1000]
    assert buyer.statuses == ["applied"]


@pytest.mark.both_databases
def test_a_subscribers_reward_comes_off_the_next_bill_only(world, subscriber):
    subscriber.grant(34)
    world.catch_up()
    assert subscriber.statuses == ["applying"]
    subscriber.renew()
    subscriber.renew()
    assert subscriber.bills == [1000, 660, 1000]
    assert subscriber.statuses == ["applied"]


def test_a_checkout_whose_webhook_is_dropped_gets_no_second_coupon(world, buyer, clock):
    world.stripe.faults = Faults(drop_webhook=1)
    buyer.grant(34)
    buyer.subscribe()
    world.advance(clock.now + timedelta(hours=1))
    assert buyer.statuses == ["applied"]
    buyer.renew()
    assert buyer.bills == [660, 1000]
    assert writes(world) == []


@pytest.mark.parametrize("holder", ["subscription", "customer"])
def test_a_discount_that_is_not_ours_is_kept(world, stripe, subscriber, holder):
    stripe.coupons.create({"id": "friend", "percent_off": 10, "duration": "forever"})
    if holder == "customer":
        world.stripe.act.discount_customer(subscriber.customer, "friend")
    else:
        change = {"discounts": [{"coupon": "friend"}]}
        stripe.subscriptions.update(subscriber.subscription["id"], change)
    subscriber.grant(20)
    world.catch_up()
    assert outlook(subscriber.id).next_bill.amount == 720
    subscriber.renew()
    subscriber.renew()
    assert subscriber.bills == [1000, 720, 900]


def test_a_lost_reply_is_not_retried_once_the_renewal_has_used_the_coupon(world, subscriber):
    fail_every_try(world, "lose_reply", **ATTACH)
    subscriber.grant(20)
    world.stripe.faults = Faults(drop_webhook=1)
    world.catch_up()
    sent = len(writes(world))
    subscriber.renew()
    subscriber.renew()
    assert subscriber.bills == [1000, 800, 1000]
    assert len(writes(world)) == sent


@pytest.mark.parametrize("kind", ["server_error", "server_error_after", "server_error_late"])
def test_a_500_that_is_replayed_for_a_day_still_lets_the_reward_through_once(
    world, subscriber, clock, kind
):
    world.stripe.fail_next(kind, **ATTACH)
    subscriber.grant(20)
    world.advance(clock.now + timedelta(hours=3))
    subscriber.renew()
    subscriber.renew()
    assert subscriber.bills == [1000, 800, 1000]
    assert subscriber.statuses == ["applied"]


def test_a_write_that_lands_after_its_reward_was_spent_is_taken_off(world, subscriber, clock):
    subscriber.renew(after=-timedelta(hours=2))
    world.stripe.faults = Faults(late_by=5 * 3600)
    world.stripe.fail_next("server_error_late", **ATTACH)
    subscriber.grant(20)
    world.advance(clock.now + timedelta(hours=8))
    subscriber.renew()
    assert subscriber.bills == [1000, 800, 1000]


def test_a_late_write_that_displaces_a_larger_coupon_loses_nothing(world, subscriber, clock):
    world.stripe.fail_next("server_error_late", **ATTACH)
    subscriber.grant(20)
    world.catch_up()
    subscriber.grant(30)
    world.advance(clock.now + timedelta(hours=3))
    for _ in range(3):
        subscriber.renew()
    assert subscriber.bills == [1000, 800, 700, 1000]


def test_rewards_are_summed_to_100_and_the_rest_stays_banked(buyer):
    buyer.grant(60)
    buyer.grant(70)
    buyer.subscribe()
    assert buyer.statuses == ["applied", "applying"]
    buyer.renew()
    buyer.renew()
    assert buyer.bills == [0, 700, 1000]


def test_a_later_reward_waits_for_the_one_that_is_on_its_way(world, subscriber):
    for percent in (10, 30):
        subscriber.grant(percent)
        world.catch_up()
    assert subscriber.statuses == ["applying", "earned"]
    assert [bill.amount for bill in outlook(subscriber.id).bills] == [900, 700, 1000]
    subscriber.renew()
    subscriber.renew()
    assert subscriber.bills == [1000, 900, 700]


def test_a_remainder_under_the_minimum_charge_makes_the_month_free(world, buyer):
    buyer.grant(98)
    buyer.subscribe()
    buyer.grant(98)
    world.catch_up()
    buyer.renew()
    buyer.renew()
    assert buyer.bills == [0, 0, 1000]


def test_a_free_checkout_turns_premium_on_and_saves_a_card(stripe, buyer):
    buyer.grant(100)
    buyer.subscribe()
    assert is_premium(buyer.id)
    assert len(stripe.customers.payment_methods.list(buyer.customer).data) == 1
    assert buyer.statuses == ["applied"]


def test_a_reward_stays_banked_while_the_subscription_is_ending(world, subscriber):
    world.stripe.act.cancel_in_portal(subscriber.subscription["id"])
    subscriber.grant(20)
    world.catch_up()
    assert is_premium(subscriber.id)
    assert outlook(subscriber.id).subscription.ends_at is not None
    assert subscriber.statuses == ["earned"]
    subscriber.renew()
    assert not is_premium(subscriber.id)
    subscriber.subscribe()
    assert subscriber.bills == [1000, 800]


def test_resuming_sends_the_banked_reward_out(world, subscriber):
    world.stripe.act.cancel_in_portal(subscriber.subscription["id"])
    subscriber.grant(20)
    world.catch_up()
    world.stripe.act.resume_in_portal(subscriber.subscription["id"])
    world.catch_up()
    subscriber.renew()
    assert subscriber.bills == [1000, 800]


@pytest.mark.parametrize("when", [-timedelta(days=3), timedelta(minutes=30)])
def test_cancelling_returns_a_coupon_that_no_bill_has_used(world, stripe, subscriber, when):
    subscriber.grant(20)
    world.catch_up()
    subscriber.renew(after=when)
    stripe.subscriptions.cancel(subscriber.subscription["id"])
    world.catch_up()
    assert subscriber.statuses == ["earned"]


def test_a_reward_that_arrives_during_the_draft_hour_takes_the_bill_after(world, subscriber, clock):
    subscriber.renew(after=timedelta(minutes=30))
    subscriber.grant(20)
    world.advance(clock.now + timedelta(hours=2))
    subscriber.renew()
    assert subscriber.bills == [1000, 1000, 800]


def test_an_unpaid_bill_that_a_plan_change_voids_gives_its_reward_back(world, subscriber):
    subscriber.grant(20)
    world.stripe.act.change_card(subscriber.customer, cards.FAILS_LATER)
    world.catch_up()
    subscriber.renew()
    world.stripe.act.change_plan(subscriber.subscription["id"])
    world.stripe.act.change_card(subscriber.customer, cards.VISA)
    world.catch_up()
    subscriber.renew()
    subscriber.renew()
    assert sorted(subscriber.bills)[:2] == [800, 1000]
    assert subscriber.statuses == ["applied"]


def test_a_later_reward_never_shares_a_bill_with_one_that_a_void_brings_back(world, subscriber):
    subscriber.grant(20)
    world.stripe.act.change_card(subscriber.customer, cards.FAILS_LATER)
    world.catch_up()
    subscriber.renew()
    subscriber.grant(30)
    world.catch_up()
    world.stripe.act.change_card(subscriber.customer, cards.VISA)
    world.stripe.act.change_plan(subscriber.subscription["id"])
    world.catch_up()
    subscriber.renew()
    assert subscriber.bills in ([1000, 1000, 500], [1000, 800, 700])


def test_a_plan_change_that_leaves_too_little_to_charge_takes_the_whole_reward_once(
    world, subscriber, clock
):
    subscriber.grant(50)
    world.catch_up()
    # 16 days of 31 are used, so 516p is due before the reward.
    subscriber.skip_to(clock.now + timedelta(days=16))
    world.stripe.act.change_plan(subscriber.subscription["id"])
    world.catch_up()
    subscriber.renew()
    assert [invoice["total"] for invoice in subscriber.invoices] == [1000, 16, 1000]
    assert (subscriber.bills, subscriber.statuses) == ([1000, 0, 1016], ["applied"])


def test_what_is_unpaid_when_a_subscription_ends_is_voided_and_returned(world, subscriber, clock):
    subscriber.grant(20)
    world.stripe.act.change_card(subscriber.customer, cards.FAILS_LATER)
    world.catch_up()
    subscriber.renew()
    assert outlook(subscriber.id).overdue.total == 800
    subscriber.skip_to(clock.now + timedelta(days=27))
    assert [invoice["status"] for invoice in subscriber.invoices] == ["paid", "void"]
    assert subscriber.statuses == ["earned"]


def test_a_mid_cycle_invoice_that_takes_the_discount_for_nothing_spends_nothing(world, subscriber):
    subscriber.grant(20)
    world.catch_up()
    world.stripe.act.mid_cycle_invoice(subscriber.subscription["id"])
    world.catch_up()
    subscriber.renew()
    assert subscriber.bills == [1000, 0, 800]


def test_a_bank_debit_that_fails_returns_the_reward_and_ends_premium(buyer, clock):
    buyer.grant(20)
    buyer.subscribe(card=cards.FAILING_BANK_DEBIT)
    assert is_premium(buyer.id)
    buyer.skip_to(clock.now + timedelta(days=14))
    assert not is_premium(buyer.id)
    assert buyer.subscription["status"] == "canceled"
    assert buyer.statuses == ["earned"]


def test_a_discount_removed_in_the_dashboard_is_put_back(world, stripe, subscriber):
    subscriber.grant(20)
    world.catch_up()
    stripe.subscriptions.update(subscriber.subscription["id"], {"discounts": ""})
    world.catch_up()
    subscriber.renew()
    assert subscriber.bills == [1000, 800]


def test_a_deleted_coupon_is_made_again_and_its_discounts_stand(world, stripe, subscriber):
    subscriber.grant(34)
    world.catch_up()
    stripe.coupons.delete("munchable-reward-34pct")
    subscriber.grant(34)
    world.catch_up()
    for _ in range(3):
        subscriber.renew()
    assert subscriber.bills == [1000, 660, 660, 1000]


@pytest.mark.parametrize(
    "terms",
    [
        {"duration": "forever"},
        {"percent_off": 43},
        {"max_redemptions": 5},
        {"applies_to": {"products": ["munchable-premium"]}},
    ],
)
def test_a_coupon_with_other_terms_is_refused_with_an_alert(
    world, stripe, subscriber, clock, terms
):
    name = "munchable-reward-34pct"
    stripe.coupons.create({"id": name, "percent_off": 34, "duration": "once", **terms})
    subscriber.grant(34)
    world.catch_up()
    assert subscriber.subscription["discounts"] == []
    assert name in db.session.query(Alert).one().message

    stripe.coupons.delete(name)
    world.advance(clock.now + timedelta(hours=1))
    assert subscriber.statuses == ["applying"]


def test_withdrawing_takes_an_unspent_reward_off_stripe_and_keeps_the_others(world, subscriber):
    doubtful = subscriber.grant(50)
    subscriber.grant(10)
    world.catch_up()
    ledger.withdraw(doubtful, "Invented labels.")
    db.session.commit()
    world.catch_up()
    subscriber.renew()
    assert subscriber.bills == [1000, 900]
    assert subscriber.statuses == ["withdrawn", "applied"]


def test_a_reward_is_never_put_on_a_yearly_bill(world, stripe, subscriber):
    yearly = stripe.prices.create(
        {
            "product": "munchable-premium",
            "currency": "gbp",
            "unit_amount": 10000,
            "recurring": {"interval": "year"},
        }
    )
    world.stripe.act.change_plan(subscriber.subscription["id"], yearly.id)
    subscriber.grant(100)
    world.catch_up()
    assert subscriber.subscription["discounts"] == []
    assert subscriber.statuses == ["earned"]


def test_with_no_webhooks_at_all_the_sweep_reaches_the_same_state(world, subscriber, clock):
    world.stripe.faults = Faults(drop_webhook=1)
    subscriber.grant(20)
    world.catch_up()
    world.stripe.act.cancel_in_portal(subscriber.subscription["id"])
    world.advance(clock.now + timedelta(days=1))
    assert outlook(subscriber.id).subscription.ends_at is not None
    subscriber.renew()
    assert subscriber.statuses == ["earned"]

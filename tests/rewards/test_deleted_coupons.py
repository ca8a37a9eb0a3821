"""A discount may stop naming its coupon once that is deleted. The price is £10, in pence."""

from dataclasses import replace
from datetime import timedelta

import pytest

from app.rewards.apply import apply_due
from tests.rewards.support import ATTACH, fail_every_try

pytestmark = [pytest.mark.both_ways, pytest.mark.usefixtures("the_audit_passes_afterwards")]

OURS = "munchable-reward-20pct"


@pytest.fixture
def switches(switches):
    return replace(switches, discount_names_deleted_coupon=False)


def give_a_deleted_coupon(stripe, buyer, **terms):
    coupon = stripe.coupons.create(terms).id
    stripe.subscriptions.update(buyer.subscription["id"], {"discounts": [{"coupon": coupon}]})
    stripe.coupons.delete(coupon)


def test_a_reward_is_spent_once_if_its_coupon_goes_before_we_read_the_checkout(
    world, stripe, buyer
):
    buyer.grant(20)
    world.stripe.act.pay_checkout(buyer.checkout())
    stripe.coupons.delete(OURS)
    world.catch_up()
    buyer.renew()
    assert (buyer.bills, buyer.statuses) == ([800, 1000], ["applied"])


@pytest.mark.parametrize("reply_is_lost", [False, True], ids=["answered", "reply lost"])
@pytest.mark.parametrize("read", ["at once", "in the draft hour", "after the bill"])
def test_a_reward_is_spent_once_if_its_coupon_goes_before_a_renewal(
    world, stripe, subscriber, clock, reply_is_lost, read
):
    subscriber.grant(20)
    if reply_is_lost:
        fail_every_try(world, "lose_reply", **ATTACH)
    apply_due()
    stripe.coupons.delete(OURS)
    if read == "at once":
        subscriber.skip_to(clock.now + timedelta(minutes=1))
    if read == "in the draft hour":
        subscriber.renew(after=timedelta(minutes=1))
        subscriber.skip_to(clock.now + timedelta(hours=2))
    else:
        subscriber.renew()
    subscriber.renew()
    assert (subscriber.bills, subscriber.statuses) == ([1000, 800, 1000], ["applied"])


def test_a_reward_is_told_from_another_deleted_coupon_on_its_bill(world, stripe, subscriber):
    give_a_deleted_coupon(stripe, subscriber, percent_off=20, duration="forever")
    subscriber.grant(20)
    world.catch_up()
    stripe.coupons.delete(OURS)
    subscriber.renew()
    subscriber.renew()
    assert (subscriber.bills, subscriber.statuses) == ([1000, 640, 800], ["applied"])


@pytest.mark.parametrize(
    ("terms", "bills"),
    [
        ({"percent_off": 10, "duration": "once"}, [1000, 900, 800]),
        ({"percent_off": 20, "duration": "forever"}, [1000, 800, 640]),
    ],
    ids=["another size", "the same size for ever"],
)
def test_someone_elses_deleted_coupon_spends_no_reward(world, stripe, subscriber, terms, bills):
    subscriber.grant(20)
    world.catch_up()
    give_a_deleted_coupon(stripe, subscriber, **terms)
    subscriber.renew()
    subscriber.renew()
    assert subscriber.bills == bills

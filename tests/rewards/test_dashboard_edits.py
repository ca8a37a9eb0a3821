"""Someone at Stripe's dashboard changes things under us. The price is £10, in pence."""

from datetime import timedelta

import pytest
from sqlalchemy import select

from app.billing import setup
from app.core.database import db
from app.core.models import Mail
from app.rewards.audit import audit_problems
from app.rewards.decisions import Detach, next_step
from app.rewards.outlook import outlook
from app.rewards.position import position_of

pytestmark = [pytest.mark.both_ways, pytest.mark.usefixtures("the_audit_passes_afterwards")]


@pytest.fixture
def add_discount(world, stripe):
    def add(buyer, **terms):
        kept = [{"discount": found["id"]} for found in buyer.subscription["discounts"]]
        change = {"discounts": [*kept, {"coupon": stripe.coupons.create(terms).id}]}
        stripe.subscriptions.update(buyer.subscription["id"], change)
        world.catch_up()

    return add


def subjects():
    return db.session.scalars(select(Mail.subject)).all()


def test_a_discount_added_after_ours_is_in_the_bill_that_we_show(world, subscriber, add_discount):
    subscriber.grant(20)
    world.catch_up()
    add_discount(subscriber, percent_off=10, duration="forever")
    shown = outlook(subscriber.id).next_bill.amount
    subscriber.renew()
    assert shown == subscriber.bills[-1] == 720


def test_a_discount_given_to_the_customer_is_not_hidden_by_ours(world, stripe, subscriber):
    subscriber.grant(20)
    world.catch_up()
    stripe.coupons.create({"id": "friend", "percent_off": 10, "duration": "forever"})
    world.stripe.act.discount_customer(subscriber.customer, "friend")
    world.catch_up()
    subscriber.renew()
    subscriber.renew()
    assert subscriber.bills == [1000, 720, 900]


def test_a_reward_coupon_given_to_the_customer_is_taken_off(world, stripe, subscriber):
    stripe.coupons.create({"id": "munchable-reward-50pct", "percent_off": 50})
    world.stripe.act.discount_customer(subscriber.customer, "munchable-reward-50pct")
    subscriber.grant(20)
    world.catch_up()
    subscriber.renew()
    assert subscriber.bills == [1000, 800]


def test_a_second_reward_coupon_on_a_draft_is_never_billed(world, stripe, subscriber, clock):
    subscriber.grant(20)
    world.catch_up()
    subscriber.renew(after=timedelta(minutes=10))
    draft = subscriber.invoices[-1]
    stripe.coupons.create({"id": "munchable-reward-50pct", "percent_off": 50})
    both = [{"discount": draft["discounts"][0]["id"]}, {"coupon": "munchable-reward-50pct"}]
    stripe.invoices.update(draft["id"], {"discounts": both})
    world.advance(clock.now + timedelta(hours=2))
    subscriber.renew()
    assert sorted(subscriber.bills) == [800, 1000, 1000]


def test_an_e_mail_comes_before_a_free_offer_runs_out(subscriber, add_discount, clock):
    clock.advance(days=1)
    add_discount(subscriber, percent_off=100, duration="repeating", duration_in_months=1)
    subscriber.renew()
    subscriber.renew(after=-timedelta(days=3))
    assert outlook(subscriber.id).next_bill.amount == 1000
    assert subjects() == ["Your free month ends on 10 May 2027"]


def test_a_bill_that_is_free_anyway_is_promised_no_reward(world, subscriber, add_discount):
    add_discount(subscriber, percent_off=100, duration="once")
    origin = subscriber.grant(20)
    world.catch_up()
    coming = outlook(subscriber.id)
    assert (coming.next_bill.percent, coming.bill_date_for(origin)) == (0, None)
    subscriber.renew()
    subscriber.renew()
    assert subscriber.bills == [1000, 0, 800]


@pytest.mark.parametrize("granted_before", [True, False])
def test_a_draft_that_is_held_for_good_holds_up_no_reward(
    world, stripe, subscriber, granted_before
):
    if granted_before:
        subscriber.grant(20)
        world.catch_up()
    subscriber.renew(after=timedelta(minutes=10))
    stripe.invoices.update(subscriber.invoices[-1]["id"], {"auto_advance": False})
    if not granted_before:
        subscriber.grant(20)
    subscriber.renew()
    assert outlook(subscriber.id).next_bill.date.month == 6
    subscriber.renew()
    assert (sorted(subscriber.bills), subscriber.statuses) == ([800, 1000, 1000], ["applied"])


def test_an_end_date_after_the_next_bill_still_shows_that_bill(world, stripe, buyer, clock):
    buyer.grant(100)
    buyer.subscribe()
    in_the_summer = int((clock.now + timedelta(days=122)).timestamp())
    stripe.subscriptions.update(buyer.subscription["id"], {"cancel_at": in_the_summer})
    origin = buyer.grant(20)
    buyer.renew(after=-timedelta(days=3))
    coming = outlook(buyer.id)
    assert subjects() == ["Your free month ends on 10 April 2027"]
    assert coming.bill_date_for(origin) is coming.bill_date_if_granted(clock.now) is None
    buyer.renew()
    assert coming.next_bill.amount == buyer.bills[-1] == 1000


def test_a_subscriber_who_stays_on_an_old_price_is_shown_that_price(world, buyer, configure):
    buyer.subscribe(currency="EUR")
    configure(MUNCHABLE_PRICES='{"GBP": 1200, "EUR": 1500}')
    setup.set_up(webhook_url=None)
    buyer.grant(10)
    world.catch_up()
    shown = outlook(buyer.id).next_bill.amount
    buyer.renew()
    assert shown == buyer.bills[-1] == 1080


def test_a_reward_spent_by_a_customer_since_replaced_is_accounted_for(world, stripe, buyer):
    buyer.grant(20)
    buyer.subscribe()
    stripe.customers.delete(buyer.customer)
    world.catch_up()
    buyer.subscribe()
    assert audit_problems() == []


def test_a_reward_comes_off_a_subscription_whose_bills_are_not_collected(world, subscriber):
    """The sandbox cannot pause collection, so this changes our copy and asks for the next step."""
    subscriber.grant(20)
    world.catch_up()
    position = position_of(subscriber.id)
    position.subscription.collecting = False
    assert next_step(position) == Detach(position.subscription)
    db.session.rollback()

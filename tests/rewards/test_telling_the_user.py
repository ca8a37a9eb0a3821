import re
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import select

from app.billing import claims, mirror
from app.billing.prices import MINIMUM_CHARGE, USUAL_MINIMUM_CHARGE, percent_of
from app.core.database import db
from app.core.models import Mail
from app.core.settings import Settings
from app.rewards.decisions import terms_for
from app.rewards.outlook import outlook
from sandbox.billing import cards


@pytest.fixture
def page(client, buyer):
    client.sign_in(buyer.user)
    return lambda path="/rewards": " ".join(re.sub("<[^>]+>", "", client.get(path).text).split())


def subjects():
    return db.session.scalars(select(Mail.subject)).all()


@given(st.integers(0, 400), st.sampled_from(list(Settings.model_fields["prices"].default.items())))
def test_what_is_left_to_pay_is_nothing_or_can_be_charged(banked, priced):
    currency, price = priced
    terms = terms_for(banked, price, currency)
    left = price - percent_of(price, terms.coupon)
    assert terms.percent == min(banked, 100) <= terms.coupon
    assert left == 0 or left >= MINIMUM_CHARGE.get(currency, USUAL_MINIMUM_CHARGE)


def test_the_page_follows_a_reward_from_the_bank_to_its_invoice(world, buyer, page):
    buyer.grant(6)
    assert "the first month is £9.40" in page()
    buyer.subscribe()
    assert "6% came off your bill of 10 March 2027" in page()
    buyer.grant(30)
    world.catch_up()
    assert "Your next bill is £7 on 10 April 2027" in page()
    assert not re.search(r"\b(sub|in|cus|di|cs)_\w{6}", page())


def test_a_failed_payment_says_what_to_do(world, client, buyer, page):
    buyer.subscribe()
    world.stripe.act.change_card(buyer.customer, cards.FAILS_LATER)
    buyer.renew()
    assert "We could not take £10 for your bill of 10 April 2027" in page()
    assert "Pay this bill" in page()
    assert client.submit("/billing/portal").location.startswith(world.stripe.base_url)


def test_a_cancelled_subscription_shows_its_last_day(world, buyer, page):
    buyer.subscribe()
    world.stripe.act.cancel_in_portal(buyer.subscription["id"])
    world.catch_up()
    assert "Premium lasts until 10 April 2027" in page()


def test_back_from_checkout_the_page_waits_for_stripe(world, buyer, page, monkeypatch):
    world.stripe.act.pay_checkout(buyer.checkout())
    assert "waiting for Stripe" in page("/rewards?checkout=done")
    # A visit stores the subscription a moment before its invoice, which a referral's date needs.
    with monkeypatch.context() as patch, claims.holding(buyer.id) as claim:
        patch.setattr(mirror, "refresh_invoices", lambda claim: None)
        mirror.refresh(claim)
    assert outlook(buyer.id).subscription
    assert "waiting for Stripe" in page("/rewards?checkout=done")
    world.catch_up()
    assert "Thank you for subscribing" in page("/rewards?checkout=done")


@pytest.mark.parametrize("owed", [[], [30], [100], [60, 70], [100, 100, 20]])
@pytest.mark.parametrize("days", [10, 40])
def test_the_bill_that_a_coming_reward_is_promised_for_is_the_one_it_comes_off(
    world, buyer, clock, owed, days
):
    buyer.subscribe()
    for percent in owed:
        buyer.grant(percent)
    world.catch_up()
    granted_on = clock.now + timedelta(days=days)
    promised = outlook(buyer.id).bill_date_if_granted(granted_on)

    buyer.skip_to(granted_on)
    buyer.grant(2)
    world.catch_up()
    while buyer.statuses[-1] != "applied":
        buyer.renew()

    assert outlook(buyer.id).rewards[-1].invoice_dates[0].date() == promised.date()


def test_one_e_mail_comes_before_the_first_charge_after_a_free_month(buyer, clock):
    buyer.grant(100)
    buyer.grant(100)
    buyer.subscribe()
    buyer.renew(after=-timedelta(days=2))
    assert subjects() == []
    buyer.renew()
    for days in (5, 3):
        buyer.renew(after=-timedelta(days=days))
    assert subjects() == ["Your free month ends on 10 May 2027"]


def test_bills_go_back_to_the_31st_after_a_short_month(world, buyer, clock):
    clock.set("2027-03-31T12:00")
    buyer.subscribe()
    buyer.grant(100)
    origin = buyer.grant(20)
    world.catch_up()
    coming = outlook(buyer.id)
    assert f"{coming.bill_date_for(origin):%d %B}" == "31 May"
    assert f"{coming.bill_date_if_granted(clock.now + timedelta(days=62)):%d %B}" == "30 June"
    assert f"{coming.bill_date_if_granted(clock.now + timedelta(days=99)):%d %B}" == "31 July"


def test_a_promise_made_in_the_draft_hour_allows_for_what_is_waiting(world, buyer, clock):
    buyer.subscribe()
    buyer.renew(after=timedelta(minutes=10))
    buyer.grant(20)
    world.catch_up()
    promised = outlook(buyer.id).bill_date_if_granted(clock.now + timedelta(days=28))
    assert f"{promised:%d %B}" == "10 June"


def test_a_failed_payment_names_what_is_left_after_a_credit_note(world, stripe, buyer, page):
    buyer.subscribe()
    world.stripe.act.change_card(buyer.customer, cards.FAILS_LATER)
    buyer.renew()
    stripe.credit_notes.create({"invoice": buyer.invoices[-1]["id"], "amount": 300})
    world.catch_up()
    assert "We could not take £7 for your bill" in page()

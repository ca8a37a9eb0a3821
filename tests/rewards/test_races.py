"""Real races between processes, and controls that take each guard out to show what it prevents."""

import json
from datetime import timedelta
from functools import partial

import pytest
import stripe as sdk
from flask import current_app
from sqlalchemy import func, select, text, true
from sqlalchemy.exc import IntegrityError

from app.billing import checkouts, claims, inbox
from app.billing.models import Customer, StripeEvent
from app.core.database import db
from app.core.errors import Refusal
from app.rewards import apply, decisions, redemptions
from app.rewards.audit import audit_problems
from app.rewards.checkout import checkout_url
from app.rewards.decisions import Terms
from app.rewards.models import LedgerEntry, State
from app.rewards.position import position_of
from jobs import runner
from sandbox import ApiError
from sandbox.faults import Faults
from tests.racing import race

settle = partial(runner.run_now, "settle-rewards")
OPENING = "app.rewards.reconcile.open_redemption"


def webhook_then_apply(event):
    body = json.dumps(event)
    secret = current_app.config["STRIPE_WEBHOOK_SECRET"]
    inbox.receive(body.encode(), sdk.WebhookSignature.generate_signature_header(body, secret))
    return apply.apply_due()


def attaches(world):
    return sum(r.method == "POST" and "/subscriptions/" in r.path for r in world.stripe.requests)


@pytest.fixture
def month_due(buyer, clock):
    """Ten products are about to settle, for someone who subscribed in March."""
    buyer.subscribe()
    buyer.contribute(10)
    clock.set("2027-04-08T04:00")
    return buyer


@pytest.mark.both_databases
def test_two_settlements_at_once_pay_once(app, world, month_due):
    race(app, settle, settle, meet_at="app.contributions.settlement.lock_rewards")
    month_due.renew()
    month_due.renew()
    assert month_due.bills == [1000, 800, 1000]
    assert (db.session.scalar(select(func.count(LedgerEntry.id))), attaches(world)) == (1, 1)


@pytest.mark.both_databases
def test_a_settlement_and_a_webhook_at_once_attach_once(app, world, month_due):
    event = world.stripe.objects("event", type="invoice.paid")[0] | {"id": "evt_again"}
    month_due.grant(10)
    race(app, settle, partial(webhook_then_apply, event), meet_at=OPENING)
    for _ in range(3):
        month_due.renew()
    assert sum(1000 - bill for bill in month_due.bills) == 300
    assert audit_problems() == []


@pytest.mark.both_databases
def test_one_event_arriving_twice_at_once_is_stored_once(app, world, month_due):
    event = world.stripe.objects("event", type="invoice.paid")[0] | {"id": "evt_again"}
    before = db.session.scalar(select(func.count(StripeEvent.id)))
    race(app, *[partial(webhook_then_apply, event)] * 2, meet_at="app.billing.inbox._store")
    assert db.session.scalar(select(func.count(StripeEvent.id))) == before + 1


@pytest.mark.both_databases
def test_a_settlement_and_a_checkout_at_once_lose_and_double_nothing(app, world, buyer, clock):
    buyer.grant(10)
    buyer.contribute(10)
    clock.set("2027-04-08T04:00")
    _, url = race(app, settle, partial(checkout_url, buyer.id, "GBP", managed=False))
    world.stripe.act.pay_checkout(url)
    world.catch_up()
    buyer.renew()
    buyer.renew()
    assert buyer.bills in ([700, 1000, 1000], [900, 800, 1000])


@pytest.mark.both_databases
def test_two_checkouts_at_once_are_one(app, world, buyer):
    buyer.grant(30)
    start = partial(checkout_url, buyer.id, "GBP", managed=False)
    first, second = race(app, start, start, meet_at="app.rewards.checkout.open_redemption")
    assert first == second
    assert len(world.stripe.objects("checkout.session")) == 1


def reconcile(user_id):
    """What a visit of the apply pass does, asked for by name so that two can ask at once."""
    try:
        with claims.holding(user_id) as claim:
            return apply.Reconciliation(claim, apply.coupons.ensure_coupon).run()
    except IntegrityError:
        return "stopped by the constraint"


def anything_goes(*_, **__):
    return true()


def commit_unchecked(_claim):
    db.session.commit()


NO_CLAIM = {
    "app.billing.claims._is_free": anything_goes,
    "app.billing.claims.Claim.commit": commit_unchecked,
}


@pytest.fixture
def owed_twenty(buyer):
    buyer.subscribe()
    buyer.grant(20)
    return [partial(reconcile, buyer.id)] * 2


@pytest.mark.both_databases
def test_the_claim_lets_one_process_at_a_time_redeem(app, world, owed_twenty):
    results = race(app, *owed_twenty, meet_at=OPENING)
    assert sorted(result["attached"] for result in results) == [0, 1]
    assert audit_problems() == []


@pytest.mark.both_databases
def test_control_without_the_claim_both_redeem_and_the_constraint_stops_one(app, owed_twenty):
    results = race(app, *owed_twenty, meet_at=OPENING, patience=30, replacing=NO_CLAIM)
    assert "stopped by the constraint" in results


@pytest.mark.both_databases
def test_control_without_the_constraint_too_one_reward_is_redeemed_twice(app, world, owed_twenty):
    db.session.execute(text("DROP INDEX one_live_redemption"))
    race(app, *owed_twenty, meet_at=OPENING, patience=30, replacing=NO_CLAIM)
    assert attaches(world) == 2
    assert any("more than the 20%" in problem for problem in audit_problems())


def lose_the_reply_then_renew(world, buyer):
    buyer.subscribe()
    for _ in range(2):
        world.stripe.fail_next("lose_reply", method="POST", path="/subscriptions/")
    world.stripe.faults = Faults(drop_webhook=1)
    buyer.grant(20)
    world.catch_up()
    buyer.renew()


def test_control_a_retry_that_ignores_what_its_first_try_left_spends_twice(
    world, buyer, monkeypatch
):
    def assume_it_failed(position):
        live = position.live
        if live and live.state is State.SENDING and not position.ours(position.subscription):
            return decisions.Close(live, State.NO_TRACE)
        return None

    monkeypatch.setattr(decisions, "_account_for_invoices", assume_it_failed)
    lose_the_reply_then_renew(world, buyer)
    buyer.renew()
    assert buyer.bills == [1000, 800, 800]


@pytest.mark.parametrize(("stamp_is_read", "state"), [(True, "gone"), (False, "no_trace")])
def test_control_only_the_stamp_shows_that_a_try_arrived_once_its_coupon_is_removed(
    world, stripe, buyer, monkeypatch, stamp_is_read, state
):
    if not stamp_is_read:
        monkeypatch.setattr(decisions, "_is_stamped", lambda *_: False)
    buyer.subscribe()
    world.stripe.fail_next("server_error_after", method="POST", path="/subscriptions/")
    buyer.grant(20)
    apply.apply_due()
    stripe.subscriptions.update(buyer.subscription["id"], {"discounts": ""})
    world.catch_up()
    assert position_of(buyer.id).redemptions[1].state == state


@pytest.mark.parametrize(("stamp_is_read", "charged"), [(True, 98), (False, 100)])
def test_control_only_the_stamp_shows_which_try_a_late_coupon_belongs_to(
    world, buyer, clock, monkeypatch, stamp_is_read, charged
):
    """98% and 100% both go out as the 100% coupon, so mistaking them costs the user 2%."""
    if not stamp_is_read:
        monkeypatch.setattr(decisions, "_is_stamped", lambda *_: False)
    buyer.subscribe()
    for percent, fault in ((98, "server_error_late"), (2, "server_error")):
        world.stripe.fail_next(fault, method="POST", path="/subscriptions/")
        buyer.grant(percent)
        apply.apply_due()
    with claims.holding(buyer.id) as claim:
        redemptions.close(claim, position_of(buyer.id).live, State.NO_TRACE)
    buyer.skip_to(clock.now + timedelta(hours=2))
    assert position_of(buyer.id).live.percent == charged


def pay_two_checkouts(world, buyer):
    buyer.grant(30)
    first = buyer.checkout()
    buyer.grant(10)
    for url in (buyer.checkout(), first):
        world.stripe.act.pay_checkout(url)


def test_an_earlier_checkout_cannot_be_paid_once_there_is_a_new_one(world, buyer):
    with pytest.raises(ApiError):
        pay_two_checkouts(world, buyer)
    assert buyer.bills == [600]


def test_control_with_two_open_checkouts_one_reward_is_on_two_invoices(world, buyer, monkeypatch):
    def forget_it(claim, earlier):
        redemptions.close(claim, earlier, State.GONE)
        return position_of(claim.user_id)

    monkeypatch.setattr("app.rewards.checkout._make_way", forget_it)
    pay_two_checkouts(world, buyer)
    world.catch_up()
    assert buyer.bills == [600, 700]
    assert audit_problems() != []


def test_a_checkout_paid_in_another_tab_refuses_the_new_one(world, buyer, monkeypatch):
    first, expire = buyer.checkout(), checkouts.expire
    buyer.grant(10)
    pay_first = partial(world.stripe.act.pay_checkout, first)
    monkeypatch.setattr(checkouts, "expire", lambda session: (pay_first(), expire(session)))
    with pytest.raises(Refusal, match="already have a subscription"):
        buyer.checkout()


@pytest.mark.both_databases
def test_a_process_that_stalls_past_its_lease_can_commit_nothing(world, buyer, clock):
    buyer.subscribe()
    buyer.grant(20)
    stalled, stale = claims.claim_next(), position_of(buyer.id)
    clock.advance(minutes=6)
    world.catch_up()
    buyer.renew()

    with pytest.raises(claims.LeaseLost):
        redemptions.open_redemption(stalled, stale, Terms(20, 20), subscription_id="sub_stale")

    assert position_of(buyer.id).live is None
    assert db.session.get(Customer, buyer.id).lease_token is None

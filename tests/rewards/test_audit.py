"""Each test breaks something behind the app's back, and the audit must say so."""

from dataclasses import replace

import pytest
from sqlalchemy import update

from app.billing.statement import reward_lines
from app.core import pauses
from app.core.database import db
from app.rewards import apply, audit
from app.rewards.audit import audit_problems
from app.rewards.models import Allocation, LedgerEntry, Redemption, State
from sandbox.billing import cards
from sandbox.faults import Faults


@pytest.fixture
def spent(world, buyer):
    buyer.grant(20)
    buyer.subscribe()
    world.stripe.faults = Faults(drop_webhook=1)
    assert audit_problems() == []
    return buyer


@pytest.mark.both_databases
@pytest.mark.parametrize(
    ("change", "finding"),
    [
        (update(LedgerEntry).values(percent=10), "more than the 10%"),
        (update(Allocation).values(percent=5), "does not match its rewards"),
        (update(Redemption).values(state=State.GONE), "no reward paid for it"),
        (update(Redemption).values(coupon=30), "does not show the one 30%"),
    ],
)
def test_a_ledger_that_was_tampered_with_is_found(spent, change, finding):
    db.session.execute(change)
    assert finding in " ".join(audit_problems())


def test_a_coupon_added_by_hand_is_found_before_and_after_it_is_billed(world, stripe, spent, clock):
    coupon = {"discounts": [{"coupon": "munchable-reward-20pct"}]}
    stripe.subscriptions.update(spent.subscription["id"], coupon)
    assert "no reward stands behind it" in audit_problems()[0]
    clock.advance(days=32)
    world.stripe.run_due()
    assert "no reward paid for it" in audit_problems()[0]


def test_a_coupon_that_has_gone_missing_is_found(world, stripe, spent):
    spent.grant(10)
    world.catch_up()
    stripe.subscriptions.update(spent.subscription["id"], {"discounts": ""})
    assert "Stripe does not show it" in audit_problems()[0]


def test_a_reward_left_on_a_void_invoice_is_found(world, stripe, spent):
    spent.grant(10)
    world.stripe.act.change_card(spent.customer, cards.FAILS_LATER)
    world.catch_up()
    spent.renew()
    stripe.invoices.void_invoice(spent.invoices[-1]["id"])
    assert "which is void" in audit_problems()[0]


def test_a_bill_that_we_have_yet_to_hear_of_is_no_problem(world, spent, clock):
    spent.grant(10)
    world.catch_up()
    clock.advance(days=32)
    world.stripe.run_due()
    assert (spent.bills, audit_problems()) == ([800, 900], [])


def test_news_that_is_about_to_be_read_is_excused_but_not_for_ever(world, stripe, spent, clock):
    spent.grant(10)
    world.catch_up()
    pauses.pause(apply.JOB)
    world.stripe.faults = Faults()
    stripe.subscriptions.update(spent.subscription["id"], {"discounts": ""})
    world.catch_up()
    assert audit_problems() == []
    clock.advance(hours=1)
    assert "Stripe does not show it" in audit_problems()[0]


def test_an_open_checkout_does_not_explain_an_earlier_invoice(world, stripe, spent):
    stripe.subscriptions.cancel(spent.subscription["id"])
    db.session.execute(update(Redemption).values(state=State.GONE))
    db.session.commit()
    spent.checkout()
    assert "no reward paid for it" in audit_problems()[0]


def billed_with(monkeypatch, change):
    """As if Stripe showed what `change` makes of the one line that it does show."""
    [line] = reward_lines()
    monkeypatch.setattr(audit, "reward_lines", lambda *_: iter(change(line)))


def with_no_coupon(line, **changes):
    return replace(line, discount={**line.discount, "coupon": None}, **changes)


def test_a_reward_spent_at_checkout_is_known_once_its_coupon_is_deleted(spent, monkeypatch):
    billed_with(monkeypatch, lambda line: [with_no_coupon(line)])
    assert audit_problems() == []


@pytest.mark.parametrize(
    ("change", "finding"),
    [
        (lambda line: [], "does not show the one 20%"),
        (lambda line: [line, line], "does not show the one 20%"),
        (lambda line: [line, replace(line, invoice_id="in_2")], "in_2 took 20% off"),
        (lambda line: [line, with_no_coupon(line, invoice_id="in_2")], "in_2 took 20% off"),
        (lambda line: [replace(line, customer_id="cus_2", subscription_id="sub_2")], "no user"),
    ],
    ids=["never", "twice on one", "on two", "on two with its coupon deleted", "on a stranger's"],
)
def test_a_reward_that_is_not_on_its_owners_invoice_once_is_found(
    spent, monkeypatch, change, finding
):
    billed_with(monkeypatch, change)
    assert finding in " ".join(audit_problems())


@pytest.mark.both_databases
def test_invoices_that_agree_are_not_held_in_memory(world, spent, monkeypatch):
    monkeypatch.setattr(audit, "BATCH", 1)
    world.stripe.faults = Faults()
    spent.grant(10)
    world.catch_up()
    spent.renew()
    assert (spent.bills, audit._unmatched()) == ([800, 900], ({}, {}))

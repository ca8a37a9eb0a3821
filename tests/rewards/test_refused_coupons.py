"""Stripe refuses to add a coupon to a running Managed Payments subscription."""

from datetime import timedelta

import pytest

from app.core.database import db
from app.core.models import Alert
from app.rewards.audit import audit_problems
from app.rewards.models import Redemption
from sandbox.switches import Switches


@pytest.fixture
def switches():
    return Switches(managed_subscription_takes_coupons=False)


def test_a_refused_reward_is_tried_daily_and_stays_banked_until_stripe_takes_it(
    world, buyer, clock
):
    buyer.subscribe(managed=True)
    buyer.grant(20)
    world.advance(clock.now + timedelta(hours=3))
    assert "Managed Payments" in db.session.query(Alert).one().message

    world.advance(clock.now + timedelta(days=2))
    tries = db.session.query(Redemption).count()
    world.advance(clock.now + timedelta(days=3))
    assert db.session.query(Redemption).count() - tries == 3
    assert (buyer.statuses, audit_problems()) == (["earned"], [])

    world.stripe.switches = Switches()
    world.advance(clock.now + timedelta(days=1))
    assert buyer.statuses == ["applying"]
    buyer.renew()
    buyer.renew()
    assert (buyer.bills, buyer.statuses, audit_problems()) == ([1000, 800, 1000], ["applied"], [])

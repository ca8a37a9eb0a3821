from datetime import timedelta

import pytest

from app.accounts import users
from app.billing import personal_data
from app.billing.client import PacedHttp
from app.core.database import db
from app.core.errors import Refusal
from app.core.settings import settings
from app.rewards import ledger
from sandbox import ApiError
from sandbox.faults import Faults


def sessions(world, **filters):
    return world.stripe.objects("checkout.session", **filters)


def test_the_api_gives_a_checkout_for_a_customer_with_the_accounts_address(
    world, client, user, bearer
):
    url = client.post("/api/checkout", headers=bearer(user)).json["url"]
    assert url == sessions(world)[0]["url"]
    assert [customer["email"] for customer in world.stripe.objects("customer")] == [user.email]


def test_only_an_account_can_check_out(world, client, user, bearer):
    assert client.post("/api/checkout").status_code == 401
    assert client.post("/api/checkout", headers=bearer()).status_code == 403
    user.confirmed_at = None
    assert client.post("/api/checkout", headers=bearer(user)).json["error"] == "unconfirmed"


def test_an_unknown_currency_is_refused_by_name(world, client, user, bearer):
    answer = client.post("/api/checkout", headers=bearer(user), json={"currency": "BTC"})
    assert (answer.status_code, answer.json["error"]) == (422, "unknown_currency")


@pytest.mark.parametrize(
    ("language", "currency", "managed"),
    [("de-DE", None, True), ("de-DE", "GBP", True), ("en-GB", "EUR", False), ("", "eur", True)],
)
def test_buyers_in_the_eu_check_out_through_managed_payments(
    world, client, user, bearer, language, currency, managed
):
    headers = bearer(user) | {"Accept-Language": language}
    client.post("/api/checkout", headers=headers, json={"currency": currency})
    assert sessions(world)[0]["managed_payments"]["enabled"] is managed


def test_the_price_shown_is_the_price_charged_in_every_currency_with_tax(make_buyer):
    for currency, price in settings().prices.items():
        buyer = make_buyer()
        buyer.grant(6)
        buyer.subscribe(currency=currency, managed=True)
        assert (buyer.invoices[0]["currency"], buyer.bills) == (currency.lower(), [price * 0.94])


@pytest.mark.both_ways
def test_a_managed_subscription_gets_its_reward_or_keeps_it_banked(world, buyer, switches):
    buyer.subscribe(managed=True)
    buyer.grant(20)
    world.catch_up()
    buyer.renew()
    if switches.managed_subscription_takes_coupons:
        assert (buyer.bills, buyer.statuses) == ([1000, 800], ["applied"])
    else:
        assert (buyer.bills, buyer.statuses) == ([1000, 1000], ["earned"])


def test_the_promotion_code_box_is_on_only_when_nothing_is_banked(world, buyer):
    buyer.checkout()
    buyer.grant(2)
    buyer.checkout()
    assert [bool(session["allow_promotion_codes"]) for session in sessions(world)] == [True, False]


def test_an_open_checkout_is_reused_and_leaves_the_reward_banked(buyer):
    buyer.grant(20)
    assert buyer.checkout() == buyer.checkout()
    assert buyer.statuses == ["earned"]


def test_another_currency_gets_another_checkout(world, buyer):
    assert buyer.checkout("GBP") != buyer.checkout("EUR")
    assert [session["status"] for session in sessions(world)] == ["expired", "open"]


@pytest.mark.both_ways
def test_after_a_checkout_expires_a_new_one_has_the_new_percent(world, buyer, clock):
    world.stripe.faults = Faults(drop_webhook=1)
    buyer.grant(20)
    buyer.checkout()
    clock.advance(hours=25)
    world.stripe.run_due()
    buyer.grant(14)
    buyer.subscribe()
    assert buyer.bills == [660]


def test_a_subscription_that_we_have_not_heard_of_refuses_a_second_checkout(world, buyer):
    world.stripe.act.pay_checkout(buyer.checkout())
    with pytest.raises(Refusal, match="already have a subscription"):
        buyer.checkout()


@pytest.mark.parametrize("path", ["/customers", "/checkout/sessions"])
def test_lost_replies_leave_one_customer_and_one_open_checkout(world, client, user, bearer, path):
    for _ in range(2):
        world.stripe.fail_next("lose_reply", method="POST", path=path)
    headers = bearer(user)
    assert client.post("/api/checkout", headers=headers).json["error"] == "stripe_unavailable"
    assert client.post("/api/checkout", headers=headers).status_code == 200
    assert len(world.stripe.objects("customer")) == len(sessions(world, status="open")) == 1


def test_a_customer_deleted_at_stripe_is_replaced(world, stripe, buyer):
    buyer.subscribe()
    buyer.grant(20)
    world.catch_up()
    stripe.customers.delete(buyer.customer)
    world.catch_up()
    buyer.subscribe()
    assert buyer.bills == [800]


def test_withdrawing_a_reward_expires_the_checkout_that_it_rides_on(world, buyer):
    origin = buyer.grant(100)
    url = buyer.checkout()
    ledger.withdraw(origin, "Invented labels.")
    db.session.commit()
    world.catch_up()
    with pytest.raises(ApiError):
        world.stripe.act.pay_checkout(url)


def test_deleting_an_account_retries_until_stripe_has_cancelled(world, buyer, clock):
    buyer.subscribe()
    world.stripe.faults = Faults(rate_limit=1)
    personal_data.erase(buyer.id)
    users.erase(buyer.id)
    db.session.commit()
    world.advance(clock.now + timedelta(minutes=10))
    assert buyer.subscription["status"] == "active"

    world.stripe.faults = Faults()
    world.advance(clock.now + timedelta(hours=1))
    assert buyer.subscription["status"] == "canceled"
    assert world.stripe.objects("customer")[0]["email"].endswith(".invalid")


def test_no_database_lock_is_held_during_a_stripe_call(world, buyer, monkeypatch):
    locked, request = [], PacedHttp.request

    def watch(*args, **kwargs):
        locked.append(db.session.connection().connection.in_transaction)
        return request(*args, **kwargs)

    monkeypatch.setattr(PacedHttp, "request", watch)
    buyer.grant(60)
    buyer.grant(70)
    buyer.subscribe()
    buyer.renew()
    assert len(locked) > 10
    assert not any(locked)


def test_applying_a_reward_takes_at_most_three_requests_with_its_webhook(world, make_buyer):
    first, second = make_buyer(), make_buyer()
    second.subscribe()
    first.grant(20)
    first.checkout()
    world.catch_up()
    world.stripe.requests.clear()
    second.grant(20)
    world.catch_up()
    assert second.statuses == ["applying"]
    assert len(world.stripe.requests) == 3

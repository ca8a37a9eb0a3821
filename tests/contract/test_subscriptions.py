from tests.contract.shop import DAY, period_end, refusal


def test_cancelling_at_the_period_end_leaves_it_active_until_then(shop):
    subscription = shop.subscribe()
    ending = shop.update(subscription, cancel_at_period_end=True)
    assert (ending.status, ending.cancel_at) == ("active", period_end(subscription))
    assert shop.update(subscription, cancel_at_period_end=False).cancel_at is None
    shop.update(subscription, cancel_at_period_end=True)
    assert shop.renew(subscription).id == subscription.latest_invoice
    assert shop.again(subscription).ended_at == period_end(subscription)


def test_a_cancelled_subscription_is_hidden_and_takes_only_metadata(shop):
    subscription = shop.subscribe()
    shop.api.subscriptions.cancel(subscription.id)
    query = {"customer": subscription.customer}
    assert shop.api.subscriptions.list(query).data == []
    assert shop.api.subscriptions.list(query | {"status": "all"}).data[0].status == "canceled"
    assert shop.update(subscription, metadata={"a": "b"}).metadata["a"] == "b"
    assert refusal(shop.discount, subscription, 10).http_status == 400


def test_cancelling_leaves_an_unpaid_invoice_open_and_stops_collecting_it(shop):
    subscription = shop.subscribe()
    shop.fail_renewal(subscription)
    shop.api.subscriptions.cancel(subscription.id)
    invoice = shop.latest_invoice(subscription)
    assert (invoice.status, invoice.auto_advance) == ("open", False)


def test_a_subscription_whose_first_payment_fails_expires_within_a_day(shop):
    subscription = shop.subscribe("chargeCustomerFail")
    assert subscription.status == "incomplete"
    shop.advance(subscription, subscription.created + DAY)
    assert shop.again(subscription).status == "incomplete_expired"
    assert shop.latest_invoice(subscription).status == "void"


def test_a_checkout_takes_one_discount_and_then_no_word_on_promotion_codes(shop):
    two = [{"coupon": shop.coupon(10)}, {"coupon": shop.coupon(20)}]
    assert refusal(lambda: shop.checkout(discounts=two)).http_status == 400
    assert refusal(lambda: shop.checkout(10, allow_promotion_codes=False)).http_status == 400
    assert shop.checkout(6).amount_total == 940


def test_a_checkout_can_be_expired_once(shop):
    session = shop.checkout()
    expired = shop.api.checkout.sessions.expire(session.id)
    assert (expired.status, expired.url) == ("expired", None)
    assert refusal(shop.api.checkout.sessions.expire, session.id).http_status == 400


def test_a_checkout_charges_the_authored_amount_of_its_currency(shop):
    assert shop.checkout(currency="eur").amount_total == 1200


def test_a_customer_cannot_mix_currencies(shop):
    customer = shop.subscribe().customer
    assert refusal(lambda: shop.checkout(customer=customer, currency="eur")).http_status == 400


def test_managed_payments_refuses_our_own_tax_settings(shop):
    error = refusal(lambda: shop.checkout(managed=True, automatic_tax={"enabled": True}))
    assert "automatic_tax" in str(error)


def test_paying_on_the_page_starts_a_subscription_with_its_own_metadata(shop, pay):
    data = {"metadata": {"on": "subscription"}}
    session = pay(shop.checkout(6, metadata={"on": "session"}, subscription_data=data))
    assert (session.payment_status, session.subscription.status) == ("paid", "active")
    assert (session.metadata["on"], session.subscription.metadata["on"]) == (
        "session",
        "subscription",
    )
    assert shop.charge_for(session.invoice).amount == 940

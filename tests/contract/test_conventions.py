import time

import stripe

from tests.contract.shop import eventually, refusal, unique


def test_an_unknown_parameter_is_refused_by_name(shop):
    error = refusal(shop.api.subscriptions.update, shop.subscribe().id, {"coupon": "old-style"})
    assert (error.http_status, error.param) == (400, "coupon")


def test_a_key_replays_the_old_reply_and_not_the_present_state(shop):
    customer, key = shop.customer(), {"idempotency_key": unique("key")}
    shop.api.customers.update(customer, {"name": "First"}, key)
    shop.api.customers.update(customer, {"name": "Second"})
    replay = shop.api.customers.update(customer, {"name": "First"}, key)
    assert replay.name == "First"
    assert replay.last_response.headers["Idempotent-Replayed"] == "true"
    assert shop.api.customers.retrieve(customer).name == "Second"
    other = refusal(shop.api.customers.update, customer, {"name": "Third"}, key)
    assert isinstance(other, stripe.IdempotencyError)


def test_a_key_replays_an_error_after_its_cause_has_gone(shop):
    subscription, key = shop.subscribe(), {"idempotency_key": unique("key")}
    invoice = shop.fail_renewal(subscription)
    assert refusal(shop.api.invoices.pay, invoice.id, {}, key).http_status == 402
    shop.use_card(subscription.customer, "visa")
    assert refusal(shop.api.invoices.pay, invoice.id, {}, key).http_status == 402


def test_metadata_merges_and_an_empty_value_removes_a_key(shop):
    customer = shop.customer(metadata={"a": "1", "b": "2"})
    merged = shop.api.customers.update(customer, {"metadata": {"a": "", "c": "3"}})
    assert merged.metadata.to_dict() == {"b": "2", "c": "3"}
    assert shop.api.customers.update(customer, {"metadata": ""}).metadata.to_dict() == {}


def test_some_fields_are_left_out_until_they_are_expanded(shop):
    invoice = shop.subscribe().latest_invoice
    assert "payments" not in shop.api.invoices.retrieve(invoice)
    assert shop.api.invoices.retrieve(invoice, {"expand": ["payments"]}).payments.data
    assert "currency_options" not in shop.api.prices.retrieve(shop.price)
    price = shop.api.prices.retrieve(shop.price, {"expand": ["currency_options"]})
    assert price.currency_options["eur"].unit_amount == 1200


def test_a_list_is_newest_first_and_can_be_read_in_parts(shop):
    subscription = shop.subscribe()
    made = [subscription.latest_invoice, shop.renew(subscription).id, shop.renew(subscription).id]
    page = shop.api.invoices.list({"subscription": subscription.id, "limit": 2})
    assert (len(page.data), page.has_more) == (2, True)
    assert [invoice.id for invoice in page.auto_paging_iter()] == made[::-1]


def test_an_event_names_the_key_that_caused_it(shop):
    subscription, key = shop.subscribe(), unique("key")
    since = int(time.time()) - 60
    shop.api.subscriptions.update(subscription.id, {"description": "x"}, {"idempotency_key": key})
    query = {"types": ["customer.subscription.updated"], "created": {"gte": since}, "limit": 100}
    [event] = eventually(
        lambda: [e for e in shop.api.events.list(query) if e.request.idempotency_key == key]
    )
    assert event.data.object.id == subscription.id

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import stripe

from sandbox import Faults
from tests.contract.shop import DAY, HOUR, refusal


def test_an_event_arrives_over_http_and_the_sdk_accepts_its_signature(world):
    received = []

    class Endpoint(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            received.append((self.path, body, self.headers["Stripe-Signature"]))
            self.send_response_only(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Endpoint) as server:
        endpoint = world.listen("invoice.paid", url=f"http://127.0.0.1:{server.server_port}/a?b=c")
        subscription = world.buy()
        threading.Thread(target=server.handle_request, daemon=True).start()
        assert world.box.deliver_webhooks() == 1
    [(path, body, signature)] = received
    event = stripe.Webhook.construct_event(body, signature, endpoint.secret)
    assert (path, event.data.object.id) == ("/a?b=c", subscription.latest_invoice)
    assert world.api.events.retrieve(event.id).pending_webhooks == 0
    assert "secret" not in world.api.webhook_endpoints.retrieve(endpoint.id)


def test_a_handler_may_call_back_and_what_it_causes_is_delivered_too(world):
    world.listen("customer.created", "customer.updated")
    customer = world.customer()

    def handler(url, body, headers):
        world.api.customers.update(customer, {"name": "Ann"})
        return 200

    assert world.box.deliver_webhooks(handler) == 2


@pytest.mark.parametrize("status", [302, 500])
def test_anything_but_a_2xx_is_retried_for_three_days(world, status):
    world.listen("customer.created")
    world.customer()
    start, tries = world.now, 0
    while (due := world.box.next_due()) is not None:
        world.now = due
        tries += len(world.deliveries(status))
    assert tries == 12
    assert 2.9 * DAY < world.now - start <= 3 * DAY
    assert len(world.api.events.list({"delivery_success": False}).data) == 1


def test_a_crash_while_sending_loses_no_event(world):
    world.listen("customer.created")
    world.customer(), world.customer()
    with pytest.raises(ZeroDivisionError):
        world.box.deliver_webhooks(lambda *_: 1 / 0)
    world.wait(60)
    assert len(world.deliveries()) == 2


def test_a_draft_waits_for_an_endpoint_that_fails_to_take_it(world):
    subscription = world.buy()
    world.listen("invoice.created")
    world.draft(subscription)
    world.deliveries(500)
    world.wait(5 * HOUR)
    assert world.latest_invoice(subscription).status == "draft"
    world.deliveries()
    world.wait(HOUR)
    assert world.latest_invoice(subscription).status == "paid"


def test_nothing_is_sent_beyond_this_machine(world):
    world.listen("*", url="https://shop.invalid/hook")
    world.customer()
    assert world.deliveries() == []


def test_a_disabled_or_deleted_endpoint_hears_nothing(world):
    first, second = world.listen("*"), world.listen("*")
    world.customer()
    world.api.webhook_endpoints.update(first.id, {"disabled": True})
    world.api.webhook_endpoints.delete(second.id)
    world.customer()
    assert world.deliveries() == []


def test_one_event_can_be_dropped_and_another_repeated(world):
    world.listen("invoice.paid", "checkout.session.completed")
    world.box.fail_next("drop_webhook", path="checkout.session.completed")
    world.box.fail_next("repeat_webhook", path="invoice.paid")
    world.buy()
    first, second = world.deliveries()
    assert (first["type"], first) == ("invoice.paid", second)
    world.wait(DAY)
    assert world.deliveries() == []
    assert world.api.events.list({"type": "checkout.*"}).data


def test_shuffled_events_all_arrive_in_another_order(world):
    world.listen("*")
    world.box.faults = Faults(shuffle_webhooks=True)
    world.buy()
    arrived = [event["id"] for event in world.deliveries()]
    made = [event["id"] for event in world.box.objects("event")]
    assert arrived != made
    assert sorted(arrived) == sorted(made)


def test_an_event_keeps_the_object_as_it_was_for_thirty_days(world):
    customer = world.customer(name="Ann")
    world.api.customers.update(customer, {"name": "Bea"})
    updated, created = world.api.events.list().data
    assert created.data.object.name == updated.data.previous_attributes["name"] == "Ann"
    world.wait(30 * DAY + 1)
    assert world.api.events.list().data == []
    assert refusal(world.api.events.retrieve, created.id).http_status == 404

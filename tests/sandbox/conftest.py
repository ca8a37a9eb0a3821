import json

import pytest

from sandbox import Sandbox, Switches
from tests.contract.shop import Shop, connect

# Noon on 31 January 2027: the day of the month that renewals find hardest.
START = 1801396800


class World(Shop):
    """The shop on a sandbox whose own clock moves, with its buyers, banks and webhooks."""

    def __init__(self, switches, state=None):
        self.now = START
        self.box = Sandbox(state, lambda: self.now, switches)
        self.act = self.box.act

    def open(self, base):
        self.base = base
        super().__init__(connect(self.box.key, base))
        return self

    def customer(self, **more):
        return self.api.customers.create(more).id

    def advance(self, subscription, to):
        self.wait(to - self.now)

    def wait(self, seconds):
        self.now += seconds
        self.box.run_due()

    def buy(self, card="4242424242424242", **more):
        session = self.act.pay_checkout(self.checkout(**more).url, card)
        return self.api.subscriptions.retrieve(session["subscription"])

    def invoices(self, subscription, *fields):
        found = self.box.objects("invoice", subscription=subscription.id)
        return [tuple(invoice[field] for field in fields) for invoice in found]

    def listen(self, *types, url="http://127.0.0.1/hook"):
        return self.api.webhook_endpoints.create({"url": url, "enabled_events": list(types)})

    def deliveries(self, status=200):
        events = []
        self.box.deliver_webhooks(lambda url, body, _: events.append(json.loads(body)) or status)
        return events


@pytest.fixture
def switches():
    return Switches()


@pytest.fixture
def world(switches):
    world = World(switches)
    with world.box.serve() as base:
        yield world.open(base)

"""The sandbox's file: shared between processes, and no slower for holding more."""

import json
import subprocess
import sys
from functools import partial

import pytest

from sandbox import Switches
from tests.contract.shop import DAY, HOUR
from tests.sandbox.conftest import World
from tests.support import ROOT

OTHER_PROCESS = """
import json, pathlib, sys
from sandbox import Sandbox
box = Sandbox(pathlib.Path(sys.argv[1]), lambda: int(sys.argv[2]))
sent = []
print(flush=True), input()
ran = box.run_due()
box.deliver_webhooks(lambda url, body, headers: sent.append(json.loads(body)["id"]) or 200)
print(json.dumps([ran, sent]))
"""


def test_processes_on_one_file_run_each_timer_and_send_each_event_once(tmp_path):
    world = World(Switches(), tmp_path / "state" / "stripe.db")
    with world.box.serve() as base:
        subscriptions = [world.open(base).buy() for _ in range(3)]
        world.listen("invoice.paid")
    world.now += 366 * DAY
    command = [sys.executable, "-c", OTHER_PROCESS, tmp_path / "state/stripe.db", str(world.now)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=ROOT, **pipes) as other:
        other.stdout.readline()
        print(file=other.stdin, flush=True)
        ran, sent = world.box.run_due(), [event["id"] for event in world.deliveries()]
        other_ran, other_sent = json.loads(other.stdout.read())
    assert ran + other_ran == 3 * 12 * 2
    assert len(sent + other_sent) == len(set(sent + other_sent)) == 3 * 12
    assert [len(world.invoices(subscription)) for subscription in subscriptions] == [13] * 3


def test_addresses_in_replies_are_those_of_the_server_that_answers(tmp_path):
    first, second = (World(Switches(), tmp_path / "stripe.db") for _ in range(2))
    with first.box.serve() as one, second.box.serve() as two:
        session = first.open(one).checkout()
        assert session.url.startswith(one)
        assert second.open(two).api.checkout.sessions.retrieve(session.id).url.startswith(two)


def work_done(world, step):
    """How many instructions SQLite runs, which unlike a time is the same on every run."""
    counted = []
    with world.box.transaction(write=False) as tx:
        tx.db.set_progress_handler(lambda: counted.append(1), 1)
    step()
    tx.db.set_progress_handler(None, 1)
    return len(counted)


def work_for_one_customer(world, others, seconds_apart):
    world.listen("invoice.paid")
    mine = world.buy(customer=world.customer(email="mine@example.com"))
    world.wait(2 * HOUR)
    for _ in range(others):
        newest = world.buy()
        world.wait(seconds_apart)
    world.deliveries()
    api, own = world.api, {"customer": mine.customer}
    early = api.invoices.list({"ending_before": mine.latest_invoice, "limit": 2}).data[0].id
    lists = {
        "customers by e-mail": (api.customers, {"email": "mine@example.com"}),
        "subscriptions": (api.subscriptions, own),
        "invoices": (api.invoices, own | {"expand": ["data.payments"]}),
        "a subscription's invoices": (api.invoices, {"subscription": mine.id}),
        "an invoice's payments": (api.invoice_payments, {"invoice": mine.latest_invoice}),
        "charges": (api.charges, own),
        "open checkouts": (api.checkout.sessions, own | {"status": "open"}),
        "new events": (api.events, {"types": ["invoice.paid"], "created": {"gt": world.now}}),
        "a late page": (api.invoices, {"limit": 1, "starting_after": early}),
        "an early page": (api.invoices, {"limit": 1, "starting_after": newest.latest_invoice}),
    }
    work = {
        name: work_done(world, partial(service.list, query))
        for name, (service, query) in lists.items()
    }
    work["a renewal"] = work_done(world, lambda: world.renew(mine, then=HOUR))
    work["a webhook"] = work_done(world, world.deliveries)
    return work


@pytest.mark.parametrize("seconds_apart", [0, 60])
def test_one_customers_requests_take_no_more_work_among_ten_times_the_customers(seconds_apart):
    work = []
    for others in (3, 30):
        world = World(Switches())
        with world.box.serve() as base:
            work.append(work_for_one_customer(world.open(base), others, seconds_apart))
    few, many = work
    assert {name: (few[name], many[name]) for name in few if many[name] > few[name] * 1.2} == {}


def test_events_past_thirty_days_leave_the_file_once_they_are_delivered(world):
    world.listen("customer.created")
    world.customer(name="Old")
    world.wait(30 * DAY + 1)
    world.customer(name="New")

    def kept():
        return [event["data"]["object"]["name"] for event in world.box.objects("event")]

    world.deliveries(500)
    assert kept() == ["Old", "New"]
    world.wait(HOUR)
    world.deliveries()
    assert kept() == ["New"]

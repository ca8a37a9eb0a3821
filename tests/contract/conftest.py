"""These tests run on the sandbox, with its switches set each way.

With STRIPE_TEST_KEY they run on Stripe's test mode instead, and expect the default switches.
"""

import os
import time
from contextlib import ExitStack

import pytest
import requests

from sandbox import Sandbox, Switches
from tests.contract.shop import VISA, Shop, connect, eventually

KEY = os.environ.get("STRIPE_TEST_KEY")
TARGETS = {"stripe": Switches()} if KEY else {"usual": Switches(), "opposite": Switches.opposite()}


@pytest.fixture(params=TARGETS)
def switches(request):
    return TARGETS[request.param]


@pytest.fixture
def shop(switches):
    with ExitStack() as stack:
        if not KEY:
            box = Sandbox(None, time.time, switches)
            api = connect(box.key, stack.enter_context(box.serve()))
        elif KEY.startswith(("sk_test_", "rk_test_")):
            api = connect(KEY, retries=2)
        else:
            pytest.exit("STRIPE_TEST_KEY must be a test-mode key")
        shop = Shop(api)
        stack.callback(shop.close)
        yield shop


@pytest.fixture
def pay(shop, capsys):
    """Completes a checkout. Stripe has no API for that, so there it asks you to."""

    def complete(session, card=VISA):
        if KEY:
            with capsys.disabled():
                print(f"\nPay with {card}, and an address in Ireland, at {session.url}")
        else:
            requests.post(session.url, {"card": card}, allow_redirects=False).raise_for_status()
        retrieve = shop.api.checkout.sessions.retrieve
        eventually(lambda: retrieve(session.id).status == "complete", seconds=600)
        return retrieve(session.id, {"expand": ["subscription"]})

    return complete

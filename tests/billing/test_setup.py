import json

import pytest
from click.testing import CliRunner

from app.billing import setup
from app.billing.commands import stripe as command
from app.core.errors import Refusal
from sandbox import Sandbox
from tests.money import WEBHOOK_URL


def outcomes():
    return [step.outcome for step in setup.set_up(WEBHOOK_URL)]


def test_the_command_needs_only_a_key_and_changes_nothing_when_run_again(configure, clock):
    box = Sandbox(None, clock)
    with box.serve() as base:
        configure(
            STRIPE_SECRET_KEY=box.key,
            MUNCHABLE_STRIPE_API_BASE=base,
            MUNCHABLE_BASE_URL="http://localhost",
        )
        first = CliRunner().invoke(command, ["setup", "--json"]).stdout.splitlines()
        box.requests.clear()
        again = CliRunner().invoke(command, ["setup", "--json"]).stdout.splitlines()

    assert [json.loads(line)["outcome"] for line in first] == ["created"] * 4
    assert json.loads(first[-1])["secret"].startswith("whsec_")
    assert [json.loads(line)["outcome"] for line in again] == ["unchanged"] * 4
    assert {request.method for request in box.requests} == {"GET"}


def test_the_command_says_why_it_made_no_webhook_endpoint(configure, clock):
    box = Sandbox(None, clock)
    with box.serve() as base:
        configure(STRIPE_SECRET_KEY=box.key, MUNCHABLE_STRIPE_API_BASE=base)
        assert "set MUNCHABLE_BASE_URL" in CliRunner().invoke(command, ["setup"]).stderr


def test_what_was_changed_in_the_dashboard_is_put_right(world, stripe):
    endpoint = world.stripe.objects("webhook_endpoint")[0]["id"]
    stripe.webhook_endpoints.update(endpoint, {"enabled_events": ["invoice.paid"]})
    change = {"features": {"subscription_cancel": {"mode": "immediately"}}}
    stripe.billing_portal.configurations.update(setup.portal_id(), change)
    assert outcomes() == ["unchanged", "unchanged", "corrected", "corrected"]
    assert outcomes() == ["unchanged"] * 4


def test_checkout_refuses_to_charge_a_price_other_than_the_one_shown(buyer, configure):
    configure(MUNCHABLE_PRICES='{"GBP": 1100, "EUR": 1200}')
    with pytest.raises(Refusal, match="stripe setup"):
        buyer.checkout()
    assert outcomes()[1] == "replaced"
    buyer.subscribe()
    assert buyer.bills == [1100]

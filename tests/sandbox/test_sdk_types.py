"""The sandbox agrees with the pinned SDK's types, in what it answers and in what it accepts."""

import random
from typing import get_args, get_origin

import pytest
import stripe

from sandbox import Switches
from sandbox.api import params, resources, routing  # noqa: F401
from sandbox.errors import ApiError
from sandbox.kinds import API_VERSION, KINDS
from tests.contract.shop import DAY
from tests.sandbox.conftest import START

ROUTES = [route for routes in routing.ROUTES.values() for route in routes]


def one_of_everything(world):
    world.listen("*")
    promotion = {"type": "coupon", "coupon": world.coupon(10, "forever")}
    code = world.api.promotion_codes.create({"promotion": promotion})
    subscription = world.buy(managed=True, discounts=[{"promotion_code": code.id}])
    note = {"amount": 200, "refund_amount": 100, "credit_amount": 100}
    world.api.credit_notes.create({"invoice": subscription.latest_invoice, **note})
    world.act.dispute(subscription.latest_invoice)
    world.api.billing_portal.sessions.create({"customer": subscription.customer})
    world.api.test_helpers.test_clocks.create({"frozen_time": world.now})
    for card in ("link", "bank", "apple_pay"):
        world.buy(card)
    world.checkout()
    world.fail_renewal(world.subscribe())
    world.draft(subscription)


def unknown_fields(obj, model, path):
    """Fields of a reply that the SDK's class for it lacks, at any depth."""
    if isinstance(obj, list):
        return {name for each in obj for name in unknown_fields(each, model, path)}
    if not isinstance(obj, dict):
        return set()
    if obj.get("object") == "list":
        return unknown_fields(obj["data"], model, path)
    if "object" in obj and isinstance(obj["object"], str):
        model = type(stripe.convert_to_stripe_object({"object": obj["object"]}))
    if model is None:
        return set()
    found = {f"{path}.{name}" for name in obj if name not in model.__annotations__}
    for name, value in obj.items():
        found |= unknown_fields(value, model._inner_class_types.get(name), f"{path}.{name}")
    return found


def test_replies_hold_only_fields_that_the_pinned_sdk_has(world):
    assert stripe.api_version == API_VERSION
    one_of_everything(world)
    for kind in KINDS:
        objects = world.box.objects(kind)
        assert objects, kind
        assert unknown_fields(objects, None, kind) == set()


def guess(chance, hint, name, ids):
    """A value of the right type, which is often an id or a word that the account knows."""
    option = chance.choice(params._options(hint))
    if hasattr(option, "__required_keys__"):
        hints, required = params._fields(option)
        names = [key for key in hints if key in required or chance.random() < 2 / len(hints)]
        return {key: guess(chance, hints[key], key, ids) for key in names}
    if get_origin(option) is list:
        return {"0": guess(chance, get_args(option)[0], name, ids)}
    if get_origin(option) is dict:
        return {"eur": guess(chance, get_args(option)[1], name, ids)}
    if words := params._words((option,)):
        return chance.choice(words)
    if option is str:
        known = ids.get(name.removeprefix("default_"))
        return chance.choice(known or ["gbp", "x", "http://127.0.0.1/", "data.customer", "é\0"])
    if option is bool:
        return chance.choice(["true", "false"])
    return str(chance.choice([-1, 0, 1, 50, START + 40 * DAY, 10**10]))


@pytest.mark.parametrize(("switches", "seed"), [(Switches(), 0), (Switches.opposite(), 1)])
def test_no_well_typed_request_breaks_the_sandbox(world, seed):
    one_of_everything(world)
    chance, statuses = random.Random(seed), set()
    for _ in range(12):
        ids = {
            kind: [obj["id"] for obj in world.box.objects(kind)]
            for kind in KINDS
            if kind != "event"
        }
        for route in chance.sample(ROUTES, len(ROUTES)):
            kinds = [part[1:-1] if part[0] == "{" else None for part in route.parts]
            path = "/".join(
                part if kind is None else chance.choice(ids.get(kind) or ["x"])
                for part, kind in zip(route.parts, kinds, strict=True)
            )
            form = guess(chance, params.sdk_params(route.sdk_params), "", ids)
            form = {k: v for k, v in form.items() if any(m.startswith(k) for m in route.modelled)}
            try:
                call = routing.understand(route.method, f"/v1/{path}", form)
            except ApiError:
                continue
            with world.box.transaction() as tx:
                statuses.add(routing.run(tx, call).status)
        world.wait(chance.choice([1800, 3 * DAY, 20 * DAY]))
    assert {200, 400, 404} <= statuses <= {200, 400, 402, 404}

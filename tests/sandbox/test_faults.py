from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

import pytest
import stripe

from sandbox import Faults, Switches
from tests.contract.shop import DAY, HOUR, connect, refusal
from tests.sandbox.conftest import World

KEY = {"idempotency_key": "once"}


def create(world):
    return world.api.customers.create({"email": "a@example.com"}, KEY)


def made(world):
    return len(world.box.objects("customer"))


def test_a_lost_reply_has_taken_effect_and_the_key_brings_it_back(world):
    world.box.fail_next("lose_reply")
    assert isinstance(refusal(create, world), stripe.APIConnectionError)
    [customer] = world.box.objects("customer")
    assert create(world).id == customer["id"]


@pytest.mark.parametrize(("kind", "status"), [("conflict", 409), ("rate_limit", 429)])
def test_a_conflict_or_rate_limit_does_nothing_and_is_not_remembered(world, kind, status):
    world.box.fail_next(kind)
    assert (refusal(create, world).http_status, made(world)) == (status, 0)
    assert create(world).email == "a@example.com"


@pytest.mark.parametrize(
    ("kind", "at_once", "later"),
    [("server_error", 0, 0), ("server_error_after", 1, 1), ("server_error_late", 0, 1)],
)
def test_a_500_is_replayed_for_a_day_whatever_it_really_did(world, kind, at_once, later):
    world.box.fail_next(kind)
    assert (refusal(create, world).http_status, made(world)) == (500, at_once)
    world.wait(DAY)
    assert (refusal(create, world).http_status, made(world)) == (500, later)
    world.wait(1)
    create(world)
    assert made(world) == later + 1


def test_a_late_request_lands_at_its_time_and_under_its_key(world):
    world.box.fail_next("server_error_late")
    refusal(create, world)
    world.wait(DAY)
    [event] = world.api.events.list().data
    assert (event.created, event.request.idempotency_key) == (world.now - DAY + HOUR, "once")


def test_a_planned_fault_waits_for_its_method_and_path(world):
    world.box.fail_next("rate_limit", "POST", "/v1/coupons")
    create(world)
    world.api.coupons.list()
    assert refusal(world.coupon, 5).http_status == 429
    assert world.coupon(5)
    with pytest.raises(ValueError, match="lose_reply"):
        world.box.fail_next("typo")


def test_a_request_that_fails_validation_does_not_use_up_its_key(world):
    refusal(world.api.customers.create, {"emial": "a@example.com"}, KEY)
    assert create(world).id


def test_a_key_that_is_still_in_flight_conflicts(world):
    with ThreadPoolExecutor(2) as pool, world.box.transaction():
        # Whichever takes the key then waits for our transaction, so the other ends first.
        both = [pool.submit(create, world) for _ in range(2)]
        [refused], [held_up] = wait(both, 60, FIRST_COMPLETED)
    assert refused.exception().error.code == "idempotency_key_in_use"
    assert held_up.result().id
    assert made(world) == 1


def history(seed):
    world, outcomes = World(Switches()), []
    chances = dict.fromkeys(("lose_reply", "conflict", "rate_limit", "server_error"), 0.15)
    world.box.faults = Faults(seed=seed, **chances)
    with world.box.serve() as base:
        api = connect(world.box.key, base)
        for _ in range(50):
            try:
                outcomes.append(api.customers.create({}).id)
            except stripe.StripeError as error:
                outcomes.append(error.http_status)
    world.wait(DAY)
    return outcomes, world.box.objects("customer")


def test_a_seed_replays_the_same_faults_and_the_same_ids():
    first = history(1)
    assert {None, 409, 429, 500} < set(first[0])
    assert first == history(1) != history(2)

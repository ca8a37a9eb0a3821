"""Test clocks, each of which keeps the time for its own customers."""

from sandbox import timers
from sandbox.api import fields
from sandbox.api.lists import readable
from sandbox.api.resources import customers
from sandbox.api.routing import route
from sandbox.billing import money
from sandbox.billing.invoices import item_of
from sandbox.errors import ApiError
from sandbox.kinds import DAY, Json
from sandbox.transaction import Transaction

CLOCK = "test_helpers.test_clock"
PATH = "test_helpers/test_clocks"
LATEST_TIME = 2**32

readable(PATH, CLOCK)


@route(f"POST {PATH}", "test_helpers.TestClockCreate", "frozen_time name")
def create(tx: Transaction, params: Json) -> Json:
    return tx.create(
        CLOCK,
        status="ready",
        status_details={},
        frozen_time=fields.within(params["frozen_time"], 1, LATEST_TIME, "frozen_time"),
        name=params.get("name"),
        deletes_after=tx.now + 30 * DAY,
    )


@route(f"POST {PATH}/{{{CLOCK}}}/advance", "test_helpers.TestClockAdvance", "frozen_time")
def advance(tx: Transaction, params: Json, clock: Json) -> Json:
    """The reply says `advancing`, as Stripe's does, though the work is already done."""
    to = params["frozen_time"]
    if not clock["frozen_time"] < to <= _furthest(tx, clock):
        message = "A test clock moves only forwards, by at most two billing intervals at a time."
        raise ApiError(message, param="frozen_time")
    tx.request = {"id": None, "idempotency_key": None}
    while timers.run_next(tx, until=to, clock=clock["id"]):
        tx.save()
    advancing = clock | {"status": "advancing"}
    clock["frozen_time"] = to
    tx.emit(f"{CLOCK}.ready", clock)
    return advancing


@route(f"DELETE {PATH}/{{{CLOCK}}}", "test_helpers.TestClockDelete")
def delete(tx: Transaction, params: Json, clock: Json) -> Json:
    for customer in tx.find("customer", test_clock=clock["id"], deleted=None):
        customers.delete(tx, {}, tx.follow(customer))
    tx.db.execute("DELETE FROM timers WHERE clock = ?", (clock["id"],))
    clock["deleted"] = True
    return clock


def _furthest(tx: Transaction, clock: Json) -> int:
    now = clock["frozen_time"]
    running = tx.find("subscription", test_clock=clock["id"], ended_at=None)
    cycles = [item_of(subscription)["price"]["recurring"] for subscription in running]
    limits = [money.after(now, each["interval"], 2 * each["interval_count"]) for each in cycles]
    return min(limits, default=money.after(now, "year", 2))

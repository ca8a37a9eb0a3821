from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from app.billing import claims, inbox
from app.billing.plan import is_premium
from app.contributions.months import months
from app.core import pauses, stop
from app.core.errors import Refusal
from app.rewards import ledger
from jobs import runner
from jobs.status import due_now, ensure_records, statuses
from tests.servers import wait_until


def at(moment):
    return datetime.fromisoformat(moment).replace(tzinfo=UTC)


def granted(buyer):
    return [reward.percent for reward in ledger.standings(buyer.id)]


def status(name):
    return next(found for found in statuses() if found.job.name == name)


def test_a_month_settles_at_four_on_the_eighth_and_never_sooner(world, buyer):
    buyer.contribute(3)
    buyer.skip_to(at("2027-04-08T03:59"))
    assert granted(buyer) == []
    world.advance(at("2027-04-08T04:00"))
    assert granted(buyer) == [6]


@pytest.mark.both_databases
def test_months_missed_in_an_outage_each_settle_once(buyer, clock):
    buyer.contribute(3)
    buyer.skip_to(at("2027-04-07T12:00"))
    buyer.contribute(2)
    buyer.skip_to(clock.now + timedelta(days=60))
    runner.run_now("settle-rewards")
    assert granted(buyer) == [6, 4]
    assert [month.status for month in months(buyer.id).history] == ["earned", "earned"]


def test_a_paused_job_waits_and_catches_up_when_resumed(world, buyer):
    buyer.contribute(3)
    pauses.pause("settle-rewards")
    buyer.skip_to(at("2027-04-20T12:00"))
    assert granted(buyer) == []
    with pytest.raises(Refusal, match="paused"):
        runner.run_now("settle-rewards")

    pauses.resume("settle-rewards")
    world.catch_up()
    assert granted(buyer) == [6]


@pytest.mark.parametrize(
    ("job", "part"), [("settle-rewards", "timed"), ("apply-rewards", "backlog")]
)
def test_a_worker_that_is_told_to_stop_leaves_the_work_due(
    world, buyer, clock, monkeypatch, job, part
):
    buyer.subscribe()
    buyer.contribute(3)
    buyer.skip_to(at("2027-04-08T03:59"))
    buyer.grant(20)
    clock.advance(minutes=1)
    with monkeypatch.context() as patch:
        patch.setattr(stop, "asked", True)
        runner.run_part(job, part)
    assert (buyer.statuses, (job, part) in due_now()) == (["earned"], True)
    world.catch_up()
    assert granted(buyer) == [20, 6]


def test_checkout_works_while_every_job_is_paused(buyer):
    for found in statuses():
        pauses.pause(found.job.name)
    buyer.grant(6)
    buyer.subscribe()
    assert buyer.bills == [940]


def test_while_applying_is_paused_a_new_subscriber_gets_premium_and_rewards_wait(world, buyer):
    pauses.pause("apply-rewards")
    buyer.subscribe()
    buyer.grant(20)
    world.catch_up()
    assert (is_premium(buyer.id), buyer.statuses) == (True, ["earned"])

    pauses.resume("apply-rewards")
    world.catch_up()
    assert buyer.statuses == ["applying"]


def test_someone_who_has_just_paid_does_not_wait_behind_a_settlement(world, make_buyer, clock):
    earlier, newcomer = make_buyer(), make_buyer()
    earlier.subscribe()
    earlier.grant(20)
    clock.advance(minutes=1)
    newcomer.checkout()
    assert claims.claim_next().user_id == newcomer.id


def test_a_job_that_fails_says_why_holds_up_no_other_and_is_retried(world, clock, monkeypatch):
    def sweep():
        if not tries:
            tries.append(clock.now)
            raise RuntimeError("no answer")
        return Counter(missed=1)

    tries = []
    monkeypatch.setattr(inbox, "sweep", sweep)
    clock.advance(days=1)
    world.catch_up()
    assert status("sweep-stripe").record.error == "RuntimeError: no answer"
    assert status("audit").record.finished_at == clock.now

    world.advance(clock.now + timedelta(minutes=10))
    assert status("sweep-stripe").record.outcomes == {"missed": 1}


@pytest.mark.both_databases
def test_a_job_that_outlasts_its_lease_is_not_started_again(app, clock, configure, monkeypatch):
    def is_offered():
        return ("sweep-stripe", "timed") in due_now()

    def long_sweep():
        clock.advance(hours=1)
        wait_until(lambda: not is_offered(), 10, "the lease to be renewed")
        return Counter(missed=1)

    configure(MUNCHABLE_LEASE_SECONDS=1)
    monkeypatch.setattr(inbox, "sweep", long_sweep)
    ensure_records()
    clock.advance(days=1)
    runner.run_part("sweep-stripe", "timed")
    record = status("sweep-stripe").record
    assert (record.outcomes, record.error, record.not_before) == ({"missed": 1}, None, None)

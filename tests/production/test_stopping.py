"""A worker or the scheduler that is told to stop finishes what it has in hand, and then exits."""

import psycopg
import pytest
from redis import Redis
from sqlalchemy import select, text, update

from app.core import clock, mail
from app.core.database import db
from app.core.models import JobRecord, Mail
from jobs import queue
from tests.production.conftest import Mailbox


class Interrupting(Mailbox):
    """Tells the sender to stop when it has taken a message, and has not yet said so."""

    def __init__(self, interrupt):
        super().__init__()
        self.interrupt = interrupt

    async def handle_DATA(self, *arguments):
        self.interrupt()
        return await super().handle_DATA(*arguments)


@pytest.fixture
def at_rest(deployment):
    """A deployment with nothing overdue."""
    deployment.reach_the_present()
    db.session.execute(update(JobRecord).values(served_until=clock.now()))
    db.session.commit()
    return deployment


@pytest.mark.parametrize("name", ["worker", "scheduler"])
def test_a_stop_in_the_middle_of_a_message_finishes_it_and_leaves_the_next(at_rest, name):
    for recipient in ("one@example.com", "two@example.com"):
        mail.queue(recipient, "Hello", "There", user_id=None)
    db.session.commit()
    with Interrupting(lambda: at_rest.processes[name].terminate()).open() as mailbox:
        at_rest.start(name, SMTP_URL=mailbox.url, MUNCHABLE_BASE_URL=at_rest.url)
        assert at_rest.processes[name].wait(60) == 0
    [message] = mailbox.messages
    [left] = db.session.scalars(select(Mail).where(Mail.due_at.is_not(None)))
    assert (left.recipient != message["To"], left.attempts) == (True, 0)


def test_a_worker_finishes_its_job_before_it_stops_even_with_redis_gone(at_rest, redis, configure):
    audit = JobRecord.name == "audit"
    db.session.execute(update(JobRecord).where(audit).values(served_until=clock.at(0)))
    db.session.commit()
    configure(REDIS_URL=redis.url)
    queue.offer(queue.connect(), [("audit", "timed")])
    with psycopg.connect(at_rest.env["DATABASE_URL"]) as obstacle:
        obstacle.execute("LOCK TABLE ledger_entries")
        at_rest.start("worker")
        stuck = text("SELECT count(*) FROM pg_locks WHERE NOT granted")
        at_rest.wait(lambda: db.session.scalar(stuck), "the audit to start")
        redis.stop()
        at_rest.processes["worker"].terminate()
    assert at_rest.processes["worker"].wait(60) == 0
    record = db.session.get_one(JobRecord, "audit")
    assert (record.error, record.finished_at is not None) == (None, True)


@pytest.mark.parametrize("redis_goes", ["never", "before it starts", "while it waits"])
def test_an_idle_worker_stops(at_rest, redis, redis_goes):
    server = Redis.from_url(redis.url)
    if redis_goes == "before it starts":
        redis.stop()
    at_rest.start("worker")
    if redis_goes != "before it starts":
        at_rest.wait(lambda: server.info()["blocked_clients"], "the worker to wait")
        # A subscription is what could hold its exit for a minute, and then only now and again.
        assert server.pubsub_channels() == []
    if redis_goes == "while it waits":
        redis.stop()
    if redis_goes != "never":
        at_rest.wait(lambda: "Redis" in at_rest.log("worker"), "Redis to be missed")
    at_rest.processes["worker"].terminate()
    assert at_rest.processes["worker"].wait(60) == 0

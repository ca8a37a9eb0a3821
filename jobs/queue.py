"""The RQ wiring. The database says what is due; Redis only carries the news to a worker.

RQ's own cron loses the ticks that it sleeps through, so the scheduler here asks the database every
second. An emptied Redis or a second scheduler therefore costs nothing but a repeated message.
"""

import logging
import time
from typing import NoReturn

from redis import Redis, RedisError
from rq import Queue, SimpleWorker, Worker
from rq.serializers import JSONSerializer
from sqlalchemy.exc import OperationalError

from app.core.database import db
from app.core.settings import settings
from jobs import runner
from jobs.runner import Part

QUEUE = "munchable"
TICK_SECONDS = 1.0
LONGEST_RUN_SECONDS = 6 * 3600

log = logging.getLogger(__name__)


def connect() -> Queue:
    redis = Redis.from_url(settings().redis_url, socket_connect_timeout=5)
    return Queue(QUEUE, connection=redis, serializer=JSONSerializer)


def perform(name: str, part: Part) -> None:
    """What a worker runs for each message."""
    try:
        runner.run_part(name, part)
    finally:
        db.session.remove()


def tick(queue: Queue) -> None:
    """Queue what is due: timed work once, and a backlog once for each worker.

    Messages have no fixed ids. One held by a dead worker would block its id until it timed out.
    """
    due = runner.due_now()
    if not due:
        return
    waiting = [tuple(message.args) for message in queue.get_jobs()]
    workers = max(1, Worker.count(queue=queue))
    for name, part in due:
        for _ in range((workers if part == "backlog" else 1) - waiting.count((name, part))):
            queue.enqueue(
                perform,
                args=(name, part),
                job_timeout=LONGEST_RUN_SECONDS,
                result_ttl=0,
                failure_ttl=3600,
            )


def schedule_forever() -> NoReturn:
    queue = connect()
    while True:
        try:
            tick(queue)
        except (RedisError, OperationalError) as error:
            log.warning("The scheduler cannot reach a server, and will try again: %s", error)
        finally:
            db.session.remove()
        time.sleep(TICK_SECONDS)


def work_forever() -> None:
    """Jobs run in this process, so connections to the database and to Stripe are kept."""
    queue = connect()
    SimpleWorker([queue], connection=queue.connection, serializer=JSONSerializer).work()

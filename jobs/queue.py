"""The RQ wiring. The database says what is due; Redis only carries the news to a worker.

RQ's own cron loses the ticks that it sleeps through, so the scheduler here asks the database every
second. An emptied Redis or a second scheduler therefore costs nothing but a repeated message.
"""

import logging
import signal
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from types import FrameType
from typing import NoReturn

from redis import Redis, RedisError
from rq import Queue, SimpleWorker, get_current_job
from rq.exceptions import StopRequested
from rq.serializers import JSONSerializer
from sqlalchemy.exc import DBAPIError

from app.core.database import db
from app.core.logs import gist
from app.core.settings import settings
from jobs import runner, watch
from jobs.status import Part, due_now

QUEUE = "munchable"
TICK_SECONDS = 1
WATCH_SECONDS = 60
REDIS_TIMEOUT_SECONDS = 5
LONGEST_RUN_SECONDS = 6 * 3600

log = logging.getLogger(__name__)


def connect(timeout: float | None = REDIS_TIMEOUT_SECONDS) -> Queue:
    redis = Redis.from_url(
        settings().redis_url, socket_timeout=timeout, socket_connect_timeout=REDIS_TIMEOUT_SECONDS
    )
    return Queue(QUEUE, connection=redis, serializer=JSONSerializer)


def offer(queue: Queue, due: Iterable[tuple[str, Part]]) -> None:
    """Queue a message for each part that has none waiting, so the queue never outgrows the jobs.

    Messages have no fixed ids. One held by a dead worker would block its id until it timed out.
    """
    waiting = {tuple(message.args) for message in queue.get_jobs()}
    for part in due:
        if part not in waiting:
            queue.enqueue(
                perform, args=part, job_timeout=LONGEST_RUN_SECONDS, result_ttl=0, failure_ttl=3600
            )


def perform(name: str, part: Part) -> None:
    """What a worker runs for each message, which may have waited until it was no longer true."""
    try:
        if (name, part) not in due_now():
            return
        if part == "backlog" and (message := get_current_job()):
            # Passing the news on first brings in every idle worker, without counting them.
            queue = Queue(QUEUE, connection=message.connection, serializer=JSONSerializer)
            offer(queue, [(name, part)])
        runner.run_part(name, part)
    except (RedisError, DBAPIError) as error:
        log.warning("%s cannot reach a server, and will be tried again: %s", name, gist(error))
    finally:
        db.session.remove()


def schedule_forever() -> NoReturn:
    # As the first process of a container it would otherwise ignore the signal.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    log.info("The scheduler has started")
    queue, next_watch = connect(), 0.0
    while True:
        try:
            if due := due_now():
                offer(queue, due)
        except (RedisError, DBAPIError) as error:
            log.warning("The scheduler cannot reach a server, and will try again: %s", gist(error))
        finally:
            db.session.remove()
        if time.monotonic() >= next_watch:
            watch.look()
            next_watch = time.monotonic() + WATCH_SECONDS
        time.sleep(TICK_SECONDS)


class Worker(SimpleWorker):
    """Runs jobs in its own process, so connections to the database and to Stripe are kept."""

    max_connection_wait_time = 2.0
    told_to_stop = False

    def request_stop(self, signum: int, frame: FrameType | None) -> None:
        self.told_to_stop = True
        super().request_stop(signum, frame)  # type: ignore[no-untyped-call]

    def run_maintenance_tasks(self) -> None:
        super().run_maintenance_tasks()  # type: ignore[no-untyped-call]
        # The scheduler cannot report its own death.
        watch.look()


def work_forever() -> None:
    """RQ's worker quits if Redis fails at any moment but while it waits, so we start another."""
    log.info("A worker has started")
    with suppress(StopRequested):
        while not _work_until_redis_fails():
            time.sleep(TICK_SECONDS)


def _work_until_redis_fails() -> bool:
    """Returns whether it was told to stop."""
    # RQ chooses a timeout that is longer than its wait for a message.
    queue, worker = connect(timeout=None), None
    try:
        worker = Worker(
            [queue],
            connection=queue.connection,
            serializer=JSONSerializer,
            worker_ttl=WATCH_SECONDS,
            maintenance_interval=WATCH_SECONDS,
        )
        worker.work(logging_level="WARNING")
    except RedisError as error:
        log.warning("The worker cannot reach Redis, and will try again: %s", error)
    if worker and worker.pubsub_thread:
        worker.pubsub_thread.stop()
    return bool(worker and worker.told_to_stop)

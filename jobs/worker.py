"""RQ's worker, made to outlive a failure of Redis and never to stop in the middle of a step."""

import logging
import time
from types import FrameType

from redis import RedisError
from redis.client import Pipeline
from rq import SimpleWorker
from rq.exceptions import StopRequested
from rq.worker import WorkerStatus

from app.core import stop
from jobs import watch
from jobs.queue import TICK_SECONDS, connect

log = logging.getLogger(__name__)


class Worker(SimpleWorker):
    """Runs jobs in its own process, so connections to the database and to Stripe are kept."""

    dequeue_timeout = TICK_SECONDS
    max_connection_wait_time = 2.0

    def __init__(self) -> None:
        queue = connect()
        super().__init__(
            [queue],
            connection=queue.connection,
            serializer=queue.serializer,
            worker_ttl=watch.EVERY_SECONDS,
            maintenance_interval=watch.EVERY_SECONDS,
        )

    def request_stop(self, signum: int, frame: FrameType | None) -> None:
        stop.ask()

    def heartbeat(self, timeout: int | None = None, pipeline: Pipeline | None = None) -> None:
        """RQ calls this after each job, and around each wait for a message or for Redis.

        A message that has just been taken is dropped. The scheduler offers its work again.
        """
        if stop.asked and self.get_state() != WorkerStatus.BUSY:
            raise StopRequested
        super().heartbeat(timeout, pipeline)

    def subscribe(self) -> None:
        """We send no RQ commands, and the thread that hears them can hold an exit for a minute."""

    def run_maintenance_tasks(self) -> None:
        super().run_maintenance_tasks()  # type: ignore[no-untyped-call]
        # The scheduler cannot report its own death.
        watch.look()


def work_until_stopped() -> None:
    """RQ's worker quits if Redis fails at any moment but while it waits, so we start another."""
    stop.listen()
    log.info("A worker has started")
    while not stop.asked:
        try:
            Worker().work(logging_level="WARNING")
        except RedisError as error:
            log.warning("The worker cannot reach Redis: %s", error)
        if not stop.asked:
            time.sleep(TICK_SECONDS)

"""The RQ queue. The database says what is due; Redis only carries the news to a worker."""

import logging
from collections.abc import Iterable

from redis import Redis, RedisError
from rq import Queue, get_current_job
from rq.serializers import JSONSerializer
from sqlalchemy.exc import DBAPIError

from app.core.database import db
from app.core.logs import gist
from app.core.settings import settings
from jobs import runner
from jobs.status import Part, due_now

QUEUE = "munchable"
TICK_SECONDS = 1
REDIS_TIMEOUT_SECONDS = 5
LONGEST_RUN_SECONDS = 6 * 3600

log = logging.getLogger(__name__)


def connect() -> Queue:
    redis = Redis.from_url(
        settings().redis_url,
        socket_timeout=REDIS_TIMEOUT_SECONDS,
        socket_connect_timeout=REDIS_TIMEOUT_SECONDS,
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

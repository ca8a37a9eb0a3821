"""Tells the queue what is due.

RQ's own cron loses the ticks that it sleeps through, so this asks the database every second. An
emptied Redis or a second scheduler therefore costs nothing but a repeated message.
"""

import logging
import time

from redis import RedisError
from sqlalchemy.exc import DBAPIError

from app.core import stop
from app.core.database import db
from app.core.logs import gist
from jobs import watch
from jobs.queue import TICK_SECONDS, connect, offer
from jobs.status import due_now

log = logging.getLogger(__name__)


def schedule_until_stopped() -> None:
    stop.listen()
    log.info("The scheduler has started")
    queue, next_watch = connect(), 0.0
    while not stop.asked:
        try:
            if due := due_now():
                offer(queue, due)
        except (RedisError, DBAPIError) as error:
            log.warning("The scheduler cannot reach a server, and will try again: %s", gist(error))
        finally:
            db.session.remove()
        if time.monotonic() >= next_watch:
            watch.look()
            next_watch = time.monotonic() + watch.EVERY_SECONDS
        time.sleep(TICK_SECONDS)

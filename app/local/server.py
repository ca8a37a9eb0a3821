"""The web server of local mode, with the schedule turning beside it."""

import logging
import multiprocessing
import os
import threading
import time
from contextlib import ExitStack

from flask import Flask
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from app.factory import get_ready_to_serve
from app.local.factory import local_app
from app.local.home import home_lock
from jobs import runner

HOST = "127.0.0.1"
THREADS = 8
TICK_SECONDS = 0.5

log = logging.getLogger(__name__)
_kept_open = ExitStack()


def serve(port: int) -> None:
    Granian(
        f"{__name__}:start_worker",
        factory=True,
        interface=Interfaces.WSGI,
        address=HOST,
        port=port,
        blocking_threads=THREADS,
        log_level=LogLevels.error,
        workers_kill_timeout=3,
    ).serve()


def start_worker() -> Flask:
    app = _kept_open.enter_context(local_app())
    get_ready_to_serve()
    threading.Thread(target=_turn, args=(app,), name="schedule", daemon=True).start()
    return app


def _turn(app: Flask) -> None:
    world = app.extensions.get("world")
    command = multiprocessing.parent_process()
    while command is None or command.is_alive():
        time.sleep(TICK_SECONDS)
        try:
            with home_lock("schedule"), app.app_context():
                world.catch_up() if world else runner.run_due()
        except Exception:
            log.exception("The schedule failed, and will try again")
    # The command was killed outright, and must not leave its port taken.
    os._exit(1)

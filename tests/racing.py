"""Runs tasks at the same moment, each in its own process, on the test's database and Stripe."""

import multiprocessing
import os
import threading
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, suppress
from pkgutil import resolve_name
from unittest.mock import patch

from app.core import clock
from app.core.database import db
from app.core.errors import Refusal
from app.core.settings import settings
from app.factory import ROUTES, create_app

SHARED_CONFIG = ("BASE_URL", "STRIPE_API_BASE", "STRIPE_SECRET_KEY", "STRIPE_WEBHOOK_SECRET")

processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload([*ROUTES, "jobs.runner", "pytest", __name__])


def race(app, *tasks, meet_at=None, patience=1.0, replacing=None):
    """Give each task's result, or the `Refusal` that it raised. Tasks must be picklable.

    A process that reaches the function named by `meet_at` waits there for the others, which forces
    the overlap that a guard must prevent. If the guard holds they never come, and it goes on after
    `patience` seconds. `replacing` maps dotted names to stand-ins, to take a guard out.
    """
    db.session.commit()
    start, meeting = processes.Barrier(len(tasks)), processes.Barrier(len(tasks))
    config = {name: app.config[name] for name in SHARED_CONFIG}
    url = db.engine.url.render_as_string(hide_password=False)
    scene = (dict(os.environ), url, app.secret_key, config, clock.source())
    with ProcessPoolExecutor(len(tasks), processes, _enter, (start, meeting, *scene)) as pool:
        running = [pool.submit(_run, task, meet_at, patience, replacing or {}) for task in tasks]
        return [future.result(timeout=120) for future in running]


def _enter(start, meeting, environment, url, secret_key, config, now):
    global _app, _start, _meeting
    os.environ.clear()
    os.environ.update(environment)
    settings.cache_clear()
    clock.source = lambda: now
    _app = create_app(database_url=url, secret_key=secret_key, **config)
    _start, _meeting = start, meeting


def _run(task, meet_at, patience, replacing):
    with _app.app_context(), ExitStack() as patches:
        for name, stand_in in replacing.items():
            patches.enter_context(patch(name, stand_in))
        if meet_at:
            patches.enter_context(patch(meet_at, _after_meeting(resolve_name(meet_at), patience)))
        _start.wait(60)
        try:
            return task()
        except Refusal as refusal:
            return refusal


def _after_meeting(function, patience):
    met = []

    def wait_then_call(*args, **kwargs):
        if not met:
            met.append(True)
            with suppress(threading.BrokenBarrierError):
                _meeting.wait(patience)
        return function(*args, **kwargs)

    return wait_then_call

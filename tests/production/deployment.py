"""Munchable as it is deployed: real processes on PostgreSQL and Redis, with the sandbox for Stripe.

Production's clock cannot be moved. So a history is made in this process, by the app's own code on
a clock that stands in the past, and the real processes then find it overdue.
"""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import requests

from app.billing import setup
from app.core import clock as app_clock
from app.core import facts, schema
from app.core.database import db
from app.factory import create_app
from app.local.world import World
from jobs.status import ensure_records
from sandbox import Sandbox
from tests.conftest import OUR_SERVERS, OUR_VARIABLES, Client, Clock
from tests.servers import free_port, is_listening, wait_until
from tests.support import ROOT

PROGRAMS = Path(sys.executable).parent
SECRET_KEY = "only for tests"


def clean_environment(**variables):
    ours = OUR_VARIABLES + OUR_SERVERS
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return {**inherited, **{name: str(value) for name, value in variables.items()}}


class Deployment:
    def __init__(self, folder, database_url, redis_url):
        self.folder, self.port = folder, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.clock, self.processes = Clock(), {}
        self.clock.now = datetime.now(UTC)
        self.stripe = Sandbox(None, self.clock)
        self.app = create_app(database_url=database_url, secret_key=SECRET_KEY, BASE_URL=self.url)
        self.app.test_client_class = Client
        self.world = World(self.stripe, self._move_clock, self._deliver_here)
        self.env = clean_environment(
            DATABASE_URL=database_url,
            REDIS_URL=redis_url,
            SECRET_KEY=SECRET_KEY,
            STRIPE_SECRET_KEY=self.stripe.key,
            MUNCHABLE_HOME=folder / "home",
        )

    @contextmanager
    def opened(self, since):
        """Migrated, and with Stripe set up, at a moment in the past. No process is running yet."""
        real, app_clock.source, self.clock.now = app_clock.source, self.clock, since
        try:
            with self.stripe.serve() as base, self.app.app_context():
                self.app.config.update(STRIPE_API_BASE=base, STRIPE_SECRET_KEY=self.stripe.key)
                secret = setup.set_up(f"{self.url}/webhooks/stripe")[-1].secret
                self.app.config["STRIPE_WEBHOOK_SECRET"] = secret
                self.env.update(MUNCHABLE_STRIPE_API_BASE=base, STRIPE_WEBHOOK_SECRET=secret)
                schema.upgrade()
                facts.random_once(facts.INSTALLATION)
                ensure_records()
                try:
                    yield self
                finally:
                    self.kill(*self.processes)
                    db.session.remove()
                    db.engine.dispose()
        finally:
            app_clock.source = real

    def reach_the_present(self):
        """From here only Stripe's clock can be moved, and only the real processes run jobs."""
        self.clock.now = datetime.now(UTC)
        app_clock.source = lambda: datetime.now(UTC).timestamp()
        db.session.commit()

    def start(self, name, *command, **variables):
        """Start `munchable worker` as "worker 1", or any other command under a name."""
        program, *arguments = command or ("munchable", name.split()[0])
        env = {**self.env, "PGAPPNAME": name, **{key: str(v) for key, v in variables.items()}}
        with (self.folder / f"{name}.log").open("a") as log:
            self.processes[name] = subprocess.Popen(
                [PROGRAMS / program, *map(str, arguments)],
                env=env,
                cwd=ROOT,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def serve(self, workers=1, **variables):
        options = ("--port", self.port, "--workers", workers, "--blocking-threads", 4, "--no-log")
        self.start("web", "granian", "--interface", "wsgi", *options, "wsgi:app", **variables)
        self.wait(lambda: is_listening(self.port), "the web server")
        assert requests.get(f"{self.url}/healthz", timeout=60).ok

    def kill(self, *names):
        """`kill -9`, with whatever they have started."""
        for process in [self.processes.pop(name) for name in names]:
            if process.poll() is None:
                os.killpg(process.pid, 9)
            process.wait()

    def command(self, *arguments):
        """Run `munchable ... --json` to its end, and give its last record."""
        db.session.commit()
        command = [PROGRAMS / "munchable", *arguments, "--json"]
        done = subprocess.run(command, env=self.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout.splitlines()[-1])

    def wait(self, condition, what, seconds=90):
        def holds():
            for name, process in self.processes.items():
                assert process.poll() is None, f"{name} died:\n{self.log(name)}"
            try:
                return condition()
            finally:
                db.session.rollback()

        return wait_until(holds, seconds, what)

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def _move_clock(self, timestamp):
        self.clock.now = max(self.clock.now, app_clock.at(timestamp))

    def _deliver_here(self, url, body, headers):
        return self.app.test_client().post(url, data=body, headers=headers).status_code

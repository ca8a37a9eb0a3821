"""`munchable run`, started as a user would start it."""

import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import requests

from tests.conftest import OUR_SERVERS, OUR_VARIABLES
from tests.servers import free_port, is_listening, wait_until

MUNCHABLE = Path(sys.executable).with_name("munchable")


class LocalMode:
    def __init__(self, home, program=MUNCHABLE, **variables):
        self.home, self.program, self.port = home, program, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        ours = OUR_VARIABLES + OUR_SERVERS
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.env = {**inherited, "MUNCHABLE_HOME": str(home), **variables}
        self.log = home.with_suffix(".log")

    def command(self, *arguments, check=True):
        """Run `munchable ... --json` beside the server, and give its records."""
        done = subprocess.run(
            [self.program, *arguments, "--json"], env=self.env, capture_output=True, text=True
        )
        assert not check or done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    def move_clock(self, to):
        requests.post(f"{self.url}/sandbox/clock", json={"to": to}, timeout=300).raise_for_status()

    def link_in_mail(self, path):
        """The newest mailed link that starts with `path`."""
        page = requests.get(f"{self.url}/sandbox", timeout=30).text
        return re.search(rf'href="({re.escape(self.url + path)}[^"]+)"', page)[1]

    @contextmanager
    def running(self, *options):
        with self.log.open("a") as log:
            process = subprocess.Popen(
                [self.program, "run", "--port", str(self.port), *options],
                env=self.env,
                cwd=self.home.parent,
                stdout=log,
                stderr=log,
            )
        try:
            wait_until(lambda: process.poll() is not None or self._answers(), 120, "munchable run")
            assert process.poll() is None, self.log.read_text()
            yield self
        finally:
            process.terminate()
            process.wait()

    def _answers(self):
        try:
            return is_listening(self.port) and requests.get(f"{self.url}/sandbox/info", timeout=60)
        except requests.ConnectionError:
            return False

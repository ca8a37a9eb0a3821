"""Each command from start to exit, and local mode's waits, as a user meets them.

The peer is a Python that only imports Flask and Flask-SQLAlchemy, which any command on a database
must do. `bench.pages` times the same commands' work on large data.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median

import click

from app.labels.render import render_label
from bench.lookup import LABEL
from tests.contributions.support import barcode_number, label
from tests.local_mode import LocalMode

ROUNDS, ROWS = 5, 1000
PEER = "import flask, flask_sqlalchemy"


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def write_inputs(folder: Path) -> None:
    texts = {barcode_number(number): label(number) for number in range(1, ROWS + 1)}
    files = {
        "products.jsonl": [{"code": code, "ingredients_text": t} for code, t in texts.items()],
        "texts.jsonl": [{"text": t, "conditions": ["ibs", "milk"]} for t in texts.values()],
    }
    for name, rows in files.items():
        (folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    (folder / "label.jpg").write_bytes(render_label(LABEL))


def commands(local: LocalMode, folder: Path) -> dict[str, Callable[[], object]]:
    run = partial(subprocess.run, env=local.env, cwd=folder, capture_output=True, check=True)
    lines = (
        "--help",
        "check --condition milk butter",
        "check --batch texts.jsonl",
        "read-label label.jpg",
        "import products.jsonl",
        "migrate",
        "jobs list",
        "jobs run settle-rewards",
        "audit",
    )
    serial = count()
    return {
        PEER: partial(run, [sys.executable, "-c", PEER]),
        **{line: partial(run, [local.program, *line.split()]) for line in lines},
        "users add": lambda: local.command("users", "add", f"new{next(serial)}@example.com"),
    }


def local_mode(local: LocalMode, name: str) -> None:
    started = time.perf_counter()
    with local.running():
        click.echo(f"{name:<34}{time.perf_counter() - started:7.2f} s")


@click.command()
def main() -> None:
    with tempfile.TemporaryDirectory(prefix="munchable-bench-") as name:
        write_inputs(folder := Path(name))
        local = LocalMode(folder / "home")
        local_mode(local, "run, the first time")
        local_mode(local, "run, again")
        with local.running():
            months = (datetime.now(UTC) + timedelta(days=31 * n) for n in range(1, ROUNDS + 1))
            moves = [seconds(partial(local.move_clock, to.isoformat())) for to in months]
        click.echo(f"{'moving the clock a quiet month':<34}{median(moves):7.2f} s")

        work = commands(local, folder)
        rounds = [{line: seconds(run) for line, run in work.items()} for _ in range(ROUNDS)]
        taken = {line: median(each[line] for each in rounds) for line in work}
        for line, wall in taken.items():
            click.echo(f"{line:<34}{wall:7.2f} s {wall / taken[PEER]:6.2f}x")


if __name__ == "__main__":
    main()

"""Lookups beside a textbook Flask page, and during captures: `python -m bench.lookup [EXPORT]`.

EXPORT holds real products, in any format that `munchable import` reads. Each is also stored in
many pack sizes, because a process remembers its latest labels and a real catalogue is far larger.
Each server has the same one core, and the two take turns, so that both meet the same noise. It
needs Linux and two cores.
"""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from pathlib import Path

import click
import psutil
import requests
from sqlalchemy import select

from app.accounts import tokens, users
from app.accounts.caller import Caller
from app.catalog.models import Product, Revision
from app.command_context import command_context
from app.core.database import db
from app.core.settings import settings
from app.labels.render import render_label
from app.scans.profiles import save_profile
from bench.load import get, load
from tests.contributions.support import barcode_number
from tests.local_mode import LocalMode
from tests.servers import free_port, is_listening, wait_until
from tests.support import REAL_DATA, ROOT

EMAIL, PASSWORD = "bench@example.com", "only for the benchmark"
CONDITIONS = ("ibs", "coeliac", "milk")
CLIENTS = 4
PRODUCTS = 50_000
PAUSE_SECONDS = 0.01
LABEL = (
    "Wheat flour, sugar, palm oil, whole milk powder, cocoa butter, hazelnuts (4%), glucose syrup, "
    "raising agents (sodium bicarbonate, ammonium bicarbonate), salt, emulsifier (soya lecithin).\n"
    "May contain peanuts and sesame."
)


@dataclass
class Contender:
    name: str
    port: int
    server: psutil.Process
    requests: list[bytes]
    target: float | None = None
    served: int = 0
    cpu: float = 0

    def take_turn(self, seconds: float) -> None:
        before = self.cpu_so_far()
        self.served += len(load(self.port, self.requests, seconds, CLIENTS))
        self.cpu += self.cpu_so_far() - before

    def cpu_so_far(self) -> float:
        family = [self.server, *self.server.children(recursive=True)]
        return sum(sum(process.cpu_times()[:4]) for process in family)


@contextmanager
def on_cores(server, cores: list[int]) -> Iterator[psutil.Process]:
    """Enter a context that starts a server, which inherits these cores, and give its process."""
    me = psutil.Process()
    mine, others = me.cpu_affinity(), set(me.children())
    me.cpu_affinity(cores)
    with server:
        me.cpu_affinity(mine)
        yield next(child for child in me.children() if child not in others)


@contextmanager
def textbook(port: int, home: Path) -> Iterator[None]:
    command = [sys.executable, "-m", "gunicorn", "--no-control-socket", "--log-level", "error"]
    env = {**os.environ, "BASELINE_DATABASE": f"sqlite:///{home / 'munchable.db'}"}
    command += ["--bind", f"127.0.0.1:{port}", "bench.textbook:app"]
    with subprocess.Popen(command, env=env, cwd=ROOT) as process:
        try:
            wait_until(lambda: is_listening(port), 60, "gunicorn")
            yield
        finally:
            process.terminate()


def add_pack_sizes(local: LocalMode) -> list[str]:
    """Copies of the real products, no two with the same text. Gives their barcodes."""
    real = db.session.execute(select(Product, Revision).join(Revision).limit(PRODUCTS)).all()
    rows = [
        {
            "code": barcode_number(number),
            "product_name": product.name,
            "brands": product.brand,
            "ingredients_text": f"{revision.text.rstrip('.')}. {100 + number // len(real)} g.",
            "allergens_tags": revision.allergen_tags,
            "traces_tags": revision.trace_tags,
        }
        for number, (product, revision) in zip(range(PRODUCTS), cycle(real))
    ]
    copies = local.home / "copies.jsonl"
    copies.write_text("".join(json.dumps(row) + "\n" for row in rows))
    local.command("import", copies)
    return [row["code"] for row in rows]


def set_up(local: LocalMode, export: Path) -> tuple[list[str], list[str], int, str]:
    """The barcodes of the copies and of the real products, and a user's id and token."""
    local.command("import", export)
    os.environ.clear()
    os.environ.update(local.env)
    settings.cache_clear()
    with command_context():
        user = users.create_account(EMAIL, password=PASSWORD)
        save_profile(Caller(user_id=user.id), CONDITIONS, consent=True)
        real = list(db.session.scalars(select(Product.barcode).limit(PRODUCTS)))
        return add_pack_sizes(local), real, user.id, tokens.issue_api_token(user.id, "bench")


def cookie_after(login: str, page: str, expected: str) -> str:
    """Sign in as a browser would, and make sure of the page that will be measured."""
    with requests.Session() as browser:
        del browser.headers["User-Agent"]
        if token := re.search(r'name="csrf-token" content="([^"]+)', browser.get(login).text):
            browser.post(login, {"email": EMAIL, "password": PASSWORD, "csrf_token": token[1]})
        if expected not in browser.get(page).text:
            raise click.ClickException(f"{page} does not say {expected!r}")
        return "Cookie: " + "; ".join(f"{name}={value}" for name, value in browser.cookies.items())


def race(contenders: list[Contender], rounds: int) -> None:
    for contender in contenders:
        load(contender.port, contender.requests, 2, CLIENTS)
    for _ in range(rounds):
        for contender in contenders:
            contender.take_turn(1)
    # On a busy machine the scheduler favours a server with more threads, so both ratios must hold.
    peer = contenders[0]
    click.echo(f"{'':<24}{'requests/s':>18}{'per CPU second':>19}")
    for each in contenders:
        wall, cpu = each.served / peer.served, each.served / each.cpu / (peer.served / peer.cpu)
        line = f"{each.name:<24}{each.served / rounds:10.0f} {wall:6.2f}x"
        line += f"{each.served / each.cpu:11.0f} {cpu:6.2f}x"
        if each.target:
            line += f"   target {each.target}x: {met(min(wall, cpu) >= each.target)}"
        click.echo(line)


@contextmanager
def captures(local: LocalMode, token: str, barcode: str, statuses: Counter[int]) -> Iterator[None]:
    """One more photographer than the reader has slots, so that it is never idle."""
    photo = render_label(LABEL, width=2000, size=64)
    stop, reading = threading.Event(), threading.Event()

    def photograph() -> None:
        while not stop.is_set():
            status = requests.post(
                f"{local.url}/api/ocr",
                {"barcode": barcode},
                files={"photo": photo},
                headers={"Authorization": f"Bearer {token}"},
                timeout=120,
            ).status_code
            statuses[status] += 1
            reading.set() if status == 200 else stop.wait(0.5)

    photographers = settings().ocr_slots + 1
    with ThreadPoolExecutor(photographers) as pool:
        running = [pool.submit(photograph) for _ in range(photographers)]
        try:
            if not reading.wait(120):
                raise click.ClickException(f"No photo was read: {dict(statuses)}")
            yield
        finally:
            stop.set()
    for photographer in running:
        photographer.result()


def under_captures(
    name: str, local: LocalMode, lookups: list[bytes], token: str, barcode: str, rounds: int
) -> None:
    idle, busy, statuses = [], [], Counter()
    load(local.port, lookups, 2, CLIENTS)
    for _ in range(3):
        idle += load(local.port, lookups, rounds / 2, 1, PAUSE_SECONDS)
        with captures(local, token, barcode, statuses):
            busy += load(local.port, lookups, rounds / 2, 1, PAUSE_SECONDS)
    calm, loaded = (1000 * statistics.quantiles(taken, n=100)[98] for taken in (idle, busy))
    click.echo(
        f"99th percentile, {name}: {loaded:.1f} ms during captures, {calm:.1f} idle, "
        f"{loaded / calm:.2f}x   target 3x: {met(loaded <= 3 * calm)}   "
        f"({len(busy)} lookups; {statuses[200]} photos read, {statuses[503]} told to wait)"
    )


def met(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


@click.command()
@click.argument("export", type=click.Path(path_type=Path), required=False)
@click.option("--rounds", type=click.IntRange(min=1), default=10, show_default=True)
@click.option("--captures/--no-captures", "with_captures", default=True)
def main(export: Path | None, rounds: int, with_captures: bool) -> None:
    export = export or REAL_DATA / "food" / "products.jsonl"
    if not (export.exists() and sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1):
        click.echo("Not measured: this needs Linux, two cores and an export of real products.")
        return
    *client_cores, core = cores = psutil.Process().cpu_affinity()
    with tempfile.TemporaryDirectory(prefix="munchable-bench-") as folder:
        # Lookups have no rate limit. Photos do, and it would leave the reader idle.
        local, port = LocalMode(Path(folder, "home"), RATELIMIT_ENABLED="false"), free_port()
        barcodes, real, user_id, token = set_up(local, export.resolve())
        psutil.Process().cpu_affinity(client_cores)

        def each_product(path: str, header: str, among: list[str] = barcodes) -> list[bytes]:
            return [get(path + barcode, header) for barcode in among]

        by_token = partial(each_product, "/api/lookup?barcode=", f"Authorization: Bearer {token}")
        lookups = by_token()
        click.echo(f"{len(barcodes):,} products, {', '.join(CONDITIONS)}, {CLIENTS} clients")
        with (
            on_cores(local.running(), [core]) as ours,
            on_cores(textbook(port, local.home), [core]) as theirs,
        ):
            peer, page = f"http://127.0.0.1:{port}", f"/products/{barcodes[0]}"
            their_cookie = cookie_after(f"{peer}/login/{user_id}", peer + page, EMAIL)
            cookie = cookie_after(f"{local.url}/login", local.url + page, "Checked for you")
            by_cookie = each_product("/api/lookup?barcode=", cookie)
            contenders = [
                Contender("textbook page", port, theirs, each_product("/products/", their_cookie)),
                Contender("/api/lookup", local.port, ours, lookups, 1.3),
                Contender(f"/api/lookup, {len(real):,} only", local.port, ours, by_token(real)),
                Contender("/api/lookup, by cookie", local.port, ours, by_cookie),
                Contender(
                    "product page", local.port, ours, each_product("/products/", cookie), 0.8
                ),
            ]
            race(contenders, rounds)
            if with_captures:
                under_captures("one core", local, lookups, token, barcodes[0], rounds)
        if with_captures:
            with on_cores(local.running(), cores):
                under_captures(f"{len(cores)} cores", local, lookups, token, barcodes[0], rounds)


if __name__ == "__main__":
    main()

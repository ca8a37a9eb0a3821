"""How fast real RQ workers take rewards to a Stripe that needs 200 ms for each request.

Requests are counted and timed where they arrive, in the sandbox.
"""

import math
import random
import sys
import tempfile
import time
from bisect import bisect_left
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path

import click
import redis
import requests
from sqlalchemy import func, select

from app.accounts.models import User
from app.billing import coupons, inbox, mirror, setup, shapes
from app.billing.client import listed
from app.billing.models import Customer, Invoice, Subscription
from app.core import clock, facts, pauses
from app.core.database import db
from app.rewards import apply, ledger
from app.rewards.models import Redemption, State
from jobs import runner
from jobs.audit import find_problems
from jobs.schedule import all_jobs
from sandbox.faults import Faults
from tests.production.deployment import Deployment
from tests.servers import Postgres, Redis

LATENCY = 0.2
FEWER_WORKERS = (1, 2, 4)
REWARDS_PER_WORKER = 20
CHANGES = 10


def subscribe(deployment: Deployment, count: int) -> list[int]:
    """Paying subscribers, and our copy of them, made in bulk because checkout is not measured."""
    api, price, since = requests.Session(), setup.price_id(), int(clock.now().timestamp())
    api.auth, api.trust_env, base = (deployment.stripe.key, ""), False, deployment.stripe.base_url
    card = {"payment_method": "pm_card_visa"}
    card["invoice_settings[default_payment_method]"] = "pm_card_visa"
    users = [User(confirmed_at=clock.now()) for _ in range(count)]
    db.session.add_all(users)
    db.session.flush()
    owners = {}
    for user in users:
        customer = api.post(f"{base}/v1/customers", card).json()["id"]
        plan = {"customer": customer, "items[0][price]": price}
        api.post(f"{base}/v1/subscriptions", plan).raise_for_status()
        db.session.add(Customer(user_id=user.id, stripe_id=customer))
        owners[customer] = user.id
    expand = [f"data.{path}" for path in mirror.SUBSCRIPTION_EXPANSIONS]
    for found in listed("subscriptions", created={"gte": since}, expand=expand):
        owner, invoice = owners[found["customer"]["id"]], found["latest_invoice"]
        columns = shapes.subscription_columns(found, [])
        db.session.add(Subscription(id=found["id"], user_id=owner, **columns))
        db.session.add(
            Invoice(stripe_id=invoice["id"], user_id=owner, **shapes.invoice_columns(invoice))
        )
    deployment.clock.advance(days=1)
    facts.write(inbox.SWEPT_UNTIL, str(clock.now().timestamp()))
    db.session.commit()
    return list(owners.values())


def sweep_cost(deployment: Deployment, refunded: list[int]) -> int:
    """The requests of a day's sweep, and of the visits that it causes, with no webhook at all."""
    for invoice in db.session.scalars(select(Invoice).where(Invoice.user_id.in_(refunded))):
        deployment.stripe.act.refund(invoice.stripe_id, 1)
    deployment.clock.advance(days=1)
    deployment.stripe.requests.clear()
    runner.run_now("sweep-stripe")
    return len(deployment.stripe.requests)


def apply_rewards(deployment: Deployment, users: list[int], workers: int) -> list[float]:
    """Grant each user a reward, and give the time of every request made until all are on."""
    for number in range(len(deployment.processes), workers + 1):
        deployment.start(f"worker {number}")
    queue = redis.Redis.from_url(deployment.env["REDIS_URL"])
    deployment.wait(lambda: queue.info()["blocked_clients"] == workers, "the workers", 600)
    deployment.stripe.requests.clear()
    percents = random.Random(workers)
    for user_id in users:
        ledger.grant(user_id, f"bench:{user_id}", 2 * percents.randint(1, 50))
    db.session.commit()
    deployment.wait(is_idle, "the rewards", 3600)
    return sorted(request.time for request in deployment.stripe.requests)


def is_idle() -> bool:
    time.sleep(0.5)
    busy = (Customer.due_at <= clock.now()) | Customer.lease_until.is_not(None)
    return db.session.scalar(select(Customer.user_id).where(busy).limit(1)) is None


def busiest_second(times: list[float]) -> int:
    return max(bisect_left(times, moment + 1) - index for index, moment in enumerate(times))


def report(line: str, met: bool) -> bool:
    click.echo(f"{'met   ' if met else 'MISSED'} {line}")
    return met


def measure(deployment: Deployment, rewards: int, limit: int) -> list[bool]:
    few = subscribe(deployment, REWARDS_PER_WORKER * sum(FEWER_WORKERS))
    small = [sweep_cost(deployment, few[:changes]) for changes in (0, CHANGES, 2 * CHANGES)]
    many = subscribe(deployment, rewards)
    large = [sweep_cost(deployment, many[:changes]) for changes in (0, CHANGES, 2 * CHANGES)]
    results = [
        report(
            f"The sweep's requests for 0, {CHANGES} and {2 * CHANGES} changes: {small} with "
            f"{len(few)} users, {large} with {len(few) + rewards} (target: the same)",
            small == large and small[0] < small[1] < small[2],
        )
    ]

    for job in all_jobs():
        if job.name != apply.JOB:
            pauses.pause(job.name)
    # As after the first month. Making them would slow the first, smallest batch the most.
    for products in range(1, 51):
        coupons.ensure_coupon(2 * products)
    deployment.reach_the_present()
    deployment.stripe.faults = Faults(latency=LATENCY)
    deployment.env["MUNCHABLE_STRIPE_REQUESTS_PER_SECOND"] = str(limit)
    deployment.start("scheduler")
    # A worker has one request out at a time. Half as many again allows for its own work.
    enough = max(math.ceil(limit * LATENCY * 1.5), 2 * FEWER_WORKERS[-1])
    batches = [(n, [few.pop() for _ in range(n * REWARDS_PER_WORKER)]) for n in FEWER_WORKERS]
    speeds, peak, rate, grows = [0.0], 0, 0.0, True
    for workers, users in (*batches, (enough, many)):
        times = apply_rewards(deployment, users, workers)
        seconds = times[-1] - times[0] + LATENCY
        speeds.append(len(users) / seconds)
        grows &= speeds[-1] > speeds[-2] or rate >= 0.8 * limit
        rate, peak = len(times) / seconds, max(peak, busiest_second(times))
        click.echo(
            f"       {workers:2} workers: {len(users)} rewards in {seconds:.1f} s, "
            f"{speeds[-1]:.1f} rewards and {rate:.1f} requests a second"
        )

    # Our own writes come back as events, and whatever those make due is part of a reward's cost.
    deployment.stripe.faults = Faults()
    inbox.sweep()
    deployment.wait(is_idle, "the events", 3600)
    cost = sum(request.path != "/v1/events" for request in deployment.stripe.requests) / rewards
    attached = db.session.scalar(select(func.count()).where(Redemption.state == State.ATTACHED))
    granted = sum(len(users) for _, users in batches) + rewards
    deployment.stripe.requests.clear()
    started, problems = time.thread_time(), find_problems()
    click.echo(
        f"       The audit of {granted} subscribers: {len(deployment.stripe.requests)} requests "
        f"and {time.thread_time() - started:.1f} s of CPU"
    )
    return [
        *results,
        report("Throughput grows with workers until the limit holds it", grows),
        report(
            f"{rate / limit:.0%} of the limit of {limit} held (target: 80%)", rate >= 0.8 * limit
        ),
        report(f"{peak} requests in the busiest second (target: at most {limit})", peak <= limit),
        report(f"{cost:.2f} Stripe requests a reward (target: at most 3)", cost <= 3),
        report(
            f"{attached} of {granted} rewards are on, and the audit finds {len(problems)} problems",
            attached == granted and not problems,
        ),
    ]


@click.command()
@click.option("--rewards", type=click.IntRange(2 * CHANGES), default=5000, show_default=True)
@click.option("--limit", default=50, show_default=True, help="Stripe requests a second.")
def main(rewards: int, limit: int) -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        stack.callback((postgres := Postgres()).close)
        stack.callback((queue := Redis()).stop)
        deployment = Deployment(folder, postgres.new_database(), queue.url)
        stack.enter_context(deployment.opened(datetime.now(UTC) - timedelta(days=12)))
        results = measure(deployment, rewards, limit)
    sys.exit(not all(results))


if __name__ == "__main__":
    main()

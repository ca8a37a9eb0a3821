"""The whole product on its real servers, with every job carried by RQ."""

import json
from datetime import UTC, datetime, timedelta

import psycopg
import requests
from redis import Redis
from sqlalchemy import func, select, text, update

from app.accounts import tokens
from app.accounts.users import create_account
from app.billing.models import Customer, Payment
from app.contributions.models import ContributionReward, Earning
from app.contributions.periods import period_of
from app.core import clock, pauses
from app.core.database import db
from app.core.models import JobRecord
from app.labels.render import render_label
from app.rewards.models import Redemption, State
from jobs.audit import find_problems
from jobs.schedule import all_jobs
from jobs.status import due_now
from sandbox.faults import Faults
from tests.contributions.support import contribute_many, new_barcode
from tests.money import Buyer
from tests.referrals.support import Friend, new_card, rewards

LABEL = "Ingredients: Rice, sugar, sunflower oil, cocoa butter, salt."


def count(model, *which):
    return db.session.scalar(select(func.count()).select_from(model).where(*which))


def days_ago(days):
    return datetime.now(UTC) - timedelta(days=days)


def bill_a_month(deployment, send=None):
    deployment.clock.advance(days=32)
    deployment.stripe.run_due()
    deployment.stripe.deliver_webhooks(send)


def test_a_photographed_product_and_a_referral_reach_their_invoices(deployment, mailbox):
    sponsor = Buyer(deployment.world, create_account("sponsor@example.com"))
    friend = Friend(deployment.world, create_account("friend@example.com"), sponsor)
    deployment.clock.now = days_ago(20)
    deployment.stripe.act.pay_checkout(friend.checkout(), new_card())
    api = requests.Session()
    api.headers["Authorization"] = f"Bearer {tokens.issue_api_token(sponsor.id, 'test')}"
    deployment.reach_the_present()
    deployment.env.update(SMTP_URL=mailbox.url, MUNCHABLE_BASE_URL=deployment.url)
    deployment.start("scheduler")
    deployment.start("worker")
    deployment.serve(MUNCHABLE_OCR_ENGINE="tesseract")

    deployment.stripe.deliver_webhooks()
    deployment.wait(lambda: rewards(friend) == [("referral_referee", 25)], "the referral")

    barcode, url = new_barcode(), deployment.url
    assert api.get(f"{url}/api/lookup?barcode={barcode}").json()["product"] is None
    read = api.post(f"{url}/api/ocr", {"barcode": barcode}, files={"photo": render_label(LABEL)})
    assert api.post(f"{url}/api/contributions", json=read.json()).json()["earned"]
    deployment.wait(lambda: not due_now(), "the overdue jobs")
    db.session.execute(update(Earning).values(period=period_of(days_ago(70))))
    settling = JobRecord.name == "settle-rewards"
    db.session.execute(update(JobRecord).where(settling).values(served_until=days_ago(2)))
    db.session.commit()
    deployment.wait(lambda: len(rewards(sponsor)) == 2, "the month to settle")

    deployment.stripe.act.pay_checkout(api.post(f"{url}/api/checkout").json()["url"], new_card())
    deployment.stripe.deliver_webhooks()
    deployment.wait(lambda: sponsor.statuses == ["applied"] * 2, "the checkout's webhook")
    deployment.wait(lambda: friend.statuses == ["applying"], "the friend's coupon")
    bill_a_month(deployment)
    deployment.wait(lambda: count(Payment) == 4 and not due_now(), "the renewals")

    assert (sponsor.bills, friend.bills) == ([480, 1000], [1000, 750])
    assert api.get(f"{url}/api/contributions").json()["history"][0]["status"] == "applied"
    assert deployment.command("audit") == {"ok": True, "problems": []}
    deployment.wait(lambda: len(mailbox.to("sponsor@example.com")) == 2, "both e-mails")

    for name in ("worker", "scheduler"):
        process = deployment.processes.pop(name)
        process.terminate()
        assert process.wait(30) == 0
        lines = map(json.loads, deployment.log(name).splitlines())
        # The alerts are for the hundred days in which nothing ran.
        assert {line["level"] for line in lines if line["logger"] != "app.core.alerts"} == {"info"}


def test_kills_a_flush_restarts_and_two_schedulers_lose_and_double_nothing(
    deployment, postgres, redis
):
    buyers = [Buyer(deployment.world, create_account(f"user{n}@example.com")) for n in range(12)]
    for n, buyer in enumerate(buyers):
        contribute_many(buyer.user, 1 + n % 3)
    deployment.clock.now = days_ago(5)
    for buyer in buyers:
        deployment.stripe.act.pay_checkout(buyer.checkout())
    pauses.pause("settle-rewards")
    deployment.world.catch_up()
    pauses.resume("settle-rewards")
    deployment.reach_the_present()
    # Only settlement is owed, so whoever waits for a customer's row below is settling.
    others = JobRecord.name != "settle-rewards"
    db.session.execute(update(JobRecord).where(others).values(served_until=clock.now()))
    db.session.commit()
    deployment.env.update(MUNCHABLE_LEASE_SECONDS="3")
    deployment.stripe.faults = Faults(latency=0.2)
    queue = Redis.from_url(redis.url)

    def attaching():
        return sum(
            request.method == "POST" and request.path.startswith("/v1/subscriptions")
            for request in list(deployment.stripe.requests)
        )

    # The earn pass has written its rewards, and stops at this lock just short of committing.
    with psycopg.connect(deployment.env["DATABASE_URL"]) as obstacle:
        obstacle.execute("SELECT 1 FROM customers FOR UPDATE")
        for name in ("scheduler 1", "scheduler 2", "worker 1", "worker 2"):
            deployment.start(name)
        stuck = text(
            "SELECT application_name FROM pg_stat_activity WHERE :pid = ANY(pg_blocking_pids(pid))"
        ).bindparams(pid=obstacle.info.backend_pid)
        settler = deployment.wait(lambda: db.session.scalar(stuck), "the earn pass")
        deployment.kill(settler)
        assert count(ContributionReward) == 0

    # The survivor is killed with its request at Stripe, which carries it out all the same.
    deployment.wait(attaching, "the first coupon")
    deployment.kill("worker 2" if settler == "worker 1" else "worker 1")
    assert count(Customer, Customer.lease_until.is_not(None)) == 1

    deployment.start("worker 3")
    deployment.start("worker 4")
    deployment.wait(lambda: attaching() >= 3, "more coupons")
    assert queue.llen("rq:queue:munchable") <= len(all_jobs())
    queue.flushall()
    deployment.wait(lambda: attaching() >= 5, "work after the flush")
    db.session.remove()
    postgres.stop()
    postgres.start()
    redis.stop()
    deployment.wait(
        lambda: all("Redis" in deployment.log(f"worker {n}") for n in (3, 4)), "Redis to be missed"
    )
    redis.start()
    attached = Redemption.state == State.ATTACHED
    deployment.wait(lambda: count(Redemption, attached) == 12, "every coupon")

    deployment.stripe.faults = Faults()
    bill_a_month(deployment, deployment.world.send)
    spent = Redemption.state == State.SPENT
    deployment.wait(lambda: count(Redemption, spent) == 12, "every reward to be spent")
    bill_a_month(deployment, deployment.world.send)

    assert [buyer.bills for buyer in buyers] == [
        [1000, 1000 - 20 * (1 + n % 3), 1000] for n in range(12)
    ]
    assert find_problems() == []
    deployment.wait(lambda: queue.info()["blocked_clients"] == 2, "both workers to wait for more")

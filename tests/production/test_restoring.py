"""The backup and restore that docs/operations.md describes, with Stripe billing on in between."""

import subprocess
from datetime import timedelta

import pytest
from sqlalchemy import func, select

from app.accounts.users import create_account, find_user
from app.admin.recovery import recover
from app.billing.client import client
from app.core.database import db
from app.core.errors import Refusal
from app.referrals import oversight
from app.rewards.models import Redemption
from jobs.audit import find_problems
from tests.contributions.support import dismiss, take_out_of_service
from tests.money import Buyer
from tests.referrals.support import Friend, new_card


class Site:
    """A deployment, with what its operator and time do to it."""

    def __init__(self, deployment, postgres):
        self.deployment, self.programs, self.world = deployment, postgres.programs, deployment.world
        self.dump = deployment.folder / "dump"

    def back_up(self):
        self.world.catch_up()
        self._run("pg_dump", "--format", "custom", "--file", self.dump)

    def restore(self):
        self._run("psql", "--command", "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        self._run("pg_restore", "--single-transaction", self.dump)

    def person(self, name):
        return Buyer(self.world, create_account(f"{name}@example.com"))

    def subscribers_by_referral(self, *names):
        """A sponsor, and then their friends."""
        sponsor = self.person("sponsor")
        friends = [Friend(self.world, create_account(f"{n}@example.com"), sponsor) for n in names]
        for buyer in (sponsor, *friends):
            buyer.subscribe(new_card())
        return sponsor, *friends

    def wait(self, days):
        self.world.move_clock((self.deployment.clock.now + timedelta(days=days)).timestamp())
        self.world.catch_up()

    def _run(self, program, *arguments):
        db.session.remove()
        db.engine.dispose()
        url = self.deployment.env["DATABASE_URL"]
        subprocess.run([self.programs / program, "--dbname", url, *arguments], check=True)


@pytest.fixture
def site(deployment, postgres):
    return Site(deployment, postgres)


def test_after_a_restore_nothing_is_spent_twice_and_the_audit_passes(deployment, site):
    world, person, wait = site.world, site.person, site.wait
    banked, twice, later, late_buyer, browsing = map(
        person, ("banked", "twice", "later", "late", "browsing")
    )
    friend = Friend(world, create_account("friend@example.com"), later)
    for buyer in (twice, later, friend):
        buyer.subscribe(new_card())
    twice.grant(60), twice.grant(70), banked.grant(98), late_buyer.grant(34), browsing.grant(20)
    banked.checkout()
    site.back_up()

    # All of this is lost with the database, and none of it at Stripe.
    banked.subscribe(new_card())
    late_buyer.subscribe(new_card())
    newcomer = person("newcomer")
    newcomer.grant(8)
    newcomer.subscribe(new_card())
    wait(17)
    wait(16)
    stale_checkout = browsing.checkout().rpartition("/")[2]
    highest_id = db.session.scalar(select(func.max(Redemption.id)))

    site.restore()
    assert find_user("newcomer@example.com") is None
    assert find_problems()

    outcomes = recover()
    assert find_problems() == []
    assert (outcomes["accounts remade"], outcomes["percent made good"]) == (1, 8)
    assert find_user("newcomer@example.com").id == newcomer.id
    assert world.stripe.objects("checkout.session", id=stale_checkout)[0]["status"] == "expired"
    assert deployment.command("recover") == {}

    browsing.subscribe(new_card())
    theirs = select(Redemption.id).where(Redemption.user_id == browsing.id)
    assert db.session.scalar(theirs) > highest_id
    wait(31)
    assert twice.bills == [1000, 0, 700]
    assert (later.bills, friend.bills) == ([1000, 500, 1000], [1000, 750, 1000])
    assert (banked.bills, late_buyer.bills) == ([0, 1000, 1000], [660, 1000, 1000])
    assert (newcomer.bills, browsing.bills[0]) == ([920, 1000, 1000], 800)
    assert find_problems() == []
    browser = deployment.app.test_client().sign_in(find_user("newcomer@example.com"))
    assert "An earlier reward" in browser.get("/rewards").text


def test_after_a_restore_an_approved_referral_is_not_rewarded_again(site):
    sponsor, earlier, approved = site.subscribers_by_referral("a", "b")
    site.back_up()
    oversight.approve(approved.referral_id, "A colleague")
    site.world.catch_up()

    site.restore()
    assert "percent made good" not in recover()
    assert (earlier.state, approved.state) == ("pending", "validated")
    with pytest.raises(Refusal, match="only once"):
        oversight.approve(approved.referral_id, "Repeated from the log")
    for days in (17, 16, 31, 31):
        site.wait(days)
    assert sponsor.bills == [1000, 500, 500, 1000]
    assert earlier.bills == approved.bills == [1000, 750, 1000, 1000]
    assert find_problems() == []


@pytest.mark.parametrize("is_refused", [False, True], ids=["pending", "refused"])
def test_a_referral_that_is_lost_in_a_restore_is_not_mistaken_for_another(site, is_refused):
    sponsor, kept = site.subscribers_by_referral("kept")
    if is_refused:
        oversight.refuse(kept.referral_id, "The same household")
    site.back_up()
    lost = Friend(site.world, create_account("lost@example.com"), sponsor)
    lost.subscribe(new_card())
    oversight.approve(lost.referral_id, "A colleague")
    site.world.catch_up()

    site.restore()
    assert recover()["percent made good"] == 50 + 25
    assert kept.state == ("refused" if is_refused else "pending")
    for days in (17, 16, 31):
        site.wait(days)
    assert sponsor.bills == [1000, 500, 1000 if is_refused else 500]
    assert kept.bills == [1000, 1000 if is_refused else 750, 1000]
    assert find_problems() == []


def test_after_a_restore_a_referral_that_only_the_sponsors_bill_shows_is_known(site):
    _, staying, left = site.subscribers_by_referral("a", "b")
    staying.grant(10)
    client().v1.subscriptions.cancel(left.subscription["id"])
    oversight.refuse(left.referral_id, "They left at once")
    site.back_up()
    oversight.approve(left.referral_id, "They paid for a month")
    site.world.catch_up()

    site.restore()
    assert "percent made good" not in recover()
    assert (staying.state, left.state) == ("pending", "validated")


def test_a_lost_reward_does_not_use_up_a_referral_or_a_product_that_is_still_to_pay(site):
    friend = Friend(site.world, create_account("friend@example.com"), site.person("sponsor"))
    reported = take_out_of_service(friend.contribute()[0])
    site.wait(40)
    friend.subscribe(new_card())
    site.back_up()
    friend.grant(50)
    site.world.catch_up()

    site.restore()
    assert recover()["percent made good"] == 50
    dismiss(reported)
    for days in (17, 16, 31):
        site.wait(days)
    assert friend.bills == [1000, 500, 730]


def test_after_a_restore_dismissing_reports_again_pays_no_product_twice(site):
    contributor = site.person("contributor")
    reported = take_out_of_service(contributor.contribute()[0])
    site.wait(40)
    contributor.subscribe(new_card())
    site.back_up()
    dismiss(reported)
    site.world.catch_up()

    site.restore()
    assert "percent made good" not in recover()
    dismiss(reported)
    site.wait(32)
    site.wait(31)
    assert contributor.bills == [1000, 980, 1000]
    assert find_problems() == []

"""The backup and restore that docs/operations.md describes, with Stripe billing on in between."""

import subprocess
from datetime import timedelta

from sqlalchemy import func, select

from app.accounts.users import create_account, find_user
from app.admin.recovery import recover
from app.core.database import db
from app.rewards.models import Redemption
from jobs.audit import find_problems
from tests.money import Buyer
from tests.referrals.support import Friend, new_card


def test_after_a_restore_nothing_is_spent_twice_and_the_audit_passes(deployment, postgres):
    world, url, dump = deployment.world, deployment.env["DATABASE_URL"], deployment.folder / "dump"

    def run(program, *arguments):
        db.session.remove()
        db.engine.dispose()
        subprocess.run([postgres.programs / program, "--dbname", url, *arguments], check=True)

    def person(name):
        return Buyer(world, create_account(f"{name}@example.com"))

    def wait(days):
        world.move_clock((deployment.clock.now + timedelta(days=days)).timestamp())
        world.catch_up()

    banked, twice, later, late_buyer, browsing = map(
        person, ("banked", "twice", "later", "late", "browsing")
    )
    friend = Friend(world, create_account("friend@example.com"), later)
    for buyer in (twice, later, friend):
        buyer.subscribe(new_card())
    twice.grant(60), twice.grant(70), banked.grant(98), late_buyer.grant(34), browsing.grant(20)
    banked.checkout()
    world.catch_up()
    run("pg_dump", "--format", "custom", "--file", dump)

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

    run("pg_restore", "--clean", "--if-exists", "--single-transaction", dump)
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

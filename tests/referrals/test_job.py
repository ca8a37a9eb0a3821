import json
from contextlib import nullcontext

import pytest
from click.testing import CliRunner
from sqlalchemy import func, select

from app.admin.commands import jobs, users
from app.core import pauses
from app.core.database import db
from app.core.errors import Refusal
from app.core.models import Mail
from app.referrals import evidence, oversight, sponsors, validation
from app.referrals.models import Decision
from app.rewards.models import LedgerEntry
from jobs import runner
from tests.referrals.support import alerts, delete_entry, give_voucher, new_card, rewards

JOB = validation.JOB


@pytest.fixture
def munchable(monkeypatch, app):
    """Runs a command on the test's own app, and gives its output."""
    for module in (jobs, users):
        monkeypatch.setattr(module, "command_context", nullcontext)
    groups = {"jobs": jobs.jobs, "users": users.users}

    def run(line):
        group, *arguments = line.split()
        output = CliRunner().invoke(groups[group], arguments, catch_exceptions=False).output
        return list(map(json.loads, output.splitlines())) if "--json" in arguments else output

    return run


def written():
    tables = (Decision, LedgerEntry, Mail)
    return [db.session.scalar(select(func.count()).select_from(table)) for table in tables]


def test_a_dry_run_explains_what_the_real_run_then_does(configure, munchable, refer):
    configure(MUNCHABLE_REFERRALS_WITHOUT_FINGERPRINT=1)
    card = new_card()
    friends = [refer(card), refer(card), refer("link")]
    friends[0].set_clock(friends[0].day(16))

    *decisions, counts = munchable(f"jobs run {JOB} --dry-run --json")
    assert counts == {"validated": 1, "pending": 1, "waiting": 1}
    assert "paid for another validated referral" in decisions[1]["reason"]
    assert [len(decision["checks"]) for decision in decisions] == [7, 7, 7]
    assert (written(), alerts()) == ([0, 0, 0], [])
    assert {friend.referral.checked_on for friend in friends} == {None}

    (real,) = munchable(f"jobs run {JOB} --json")
    assert real.items() >= {**counts, "attached": 1}.items()
    assert [(d["outcome"], d["checks"]) for d in decisions] == [
        (friend.state, friend.decisions[0].checks) for friend in friends
    ]


def test_missed_referrals_are_previewed_and_checked_from_the_command_line(munchable, friend):
    friend.set_clock(friend.day(50))
    assert "Referral 1: missed. It was not checked" in munchable(f"jobs run {JOB} --dry-run")
    text = munchable(f"jobs run {JOB} --missed --dry-run")
    assert "Referral 1: validated. Every check passed." in text
    assert "at the payment" in text
    assert written() == [0, 0, 0]

    assert munchable(f"jobs run {JOB} --missed --json")[0]["validated"] == 1
    assert friend.statuses == ["applying"]
    assert "only for validate-referrals" in munchable("jobs run repair-vouchers --missed")


def test_a_dry_run_of_the_repair_names_each_open_voucher(munchable, user):
    give_voucher(user.id, tier=3)
    delete_entry(give_voucher(user.id, tier=10).origin)
    *decisions, counts = munchable("jobs run repair-vouchers --dry-run --json")
    assert [(d["voucher"], d["outcome"]) for d in decisions] == [(1, "reconciled"), (2, "restored")]
    assert len(rewards(user)) == 1
    assert munchable("jobs run repair-vouchers --json") == [counts]
    assert len(rewards(user)) == 2


def test_an_account_can_be_added_with_a_sponsor(munchable, user):
    (added,) = munchable(f"users add new@example.com --sponsor {user.email.upper()} --json")
    assert sponsors.referral_of(added["id"]).sponsor_id == user.id
    for nobody in ("nobody@example.com", "other@example.com"):
        with pytest.raises(Refusal, match="no account that can be a sponsor"):
            munchable(f"users add other@example.com --sponsor {nobody}")


def test_a_bad_row_blocks_no_other_and_is_tried_again(monkeypatch, refer):
    bad, good = refer(), refer()
    gather = evidence.gather
    with monkeypatch.context() as patch:
        patch.setattr(
            evidence,
            "gather",
            lambda referral, methods: gather(referral, None if referral.id == 1 else methods),
        )
        bad.reach_day(16)
    assert (bad.state, good.state, alerts()) == ("pending", "validated", ["referral-failing"])
    bad.skip_to(bad.day(16, hour=6))
    assert bad.state == "validated"


def test_a_pause_takes_hold_between_rows(monkeypatch, world, refer):
    first, second = refer(), refer()
    read_stripe = evidence.read_stripe

    def pause_meanwhile(referral):
        pauses.pause(JOB)
        return read_stripe(referral)

    with monkeypatch.context() as patch:
        patch.setattr(evidence, "read_stripe", pause_meanwhile)
        first.reach_day(16)
    assert (first.state, second.state) == ("validated", "pending")
    pauses.resume(JOB)
    world.catch_up()
    assert second.state == "validated"


def test_a_dead_workers_referral_is_picked_up_when_its_lease_ends(monkeypatch, clock, friend):
    def die(_referral):
        raise SystemExit

    friend.set_clock(friend.day(16))
    validation.start_morning()
    with monkeypatch.context() as patch, pytest.raises(SystemExit):  # noqa: PT012
        patch.setattr(evidence, "read_stripe", die)
        validation.check_due()
    assert validation.check_due() == {}
    clock.advance(minutes=5)
    assert validation.check_due() == {"validated": 1}


def test_a_refusal_made_while_stripe_is_being_read_stands(monkeypatch, sponsor, friend):
    read_stripe = evidence.read_stripe

    def refuse_meanwhile(referral):
        methods = read_stripe(referral)
        oversight.refuse(referral.id, "One household.")
        return methods

    monkeypatch.setattr(evidence, "read_stripe", refuse_meanwhile)
    friend.set_clock(friend.day(16))
    assert runner.run_now(JOB)["overtaken"] == 1
    assert (friend.state, rewards(sponsor)) == ("refused", [])

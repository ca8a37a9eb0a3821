import json

import pytest
from click.testing import CliRunner

from app.accounts.users import find_user
from app.admin import second_factor
from app.admin.commands import jobs, users
from app.core.database import db
from app.core.pauses import is_paused
from tests.admin.support import logged_actions


@pytest.fixture
def run(app, monkeypatch):
    for module in (jobs, users):
        monkeypatch.setattr(module, "command_context", app.app_context)

    def invoke(*arguments, group=users.users):
        db.session.commit()
        return CliRunner().invoke(group, [*arguments, "--json"])

    return invoke


def test_a_reset_lets_an_operator_enrol_again_and_is_logged(run, console, operator):
    done = run("reset-second-factor", "Operator@example.com", "--reason", "New phone")
    assert json.loads(done.output) == {"id": operator.id}
    assert 'id="key"' in console.get("/admin", follow_redirects=True).text
    assert logged_actions() == [
        (None, "Reset the second factor of", f"user {operator.id}", "New phone")
    ]


def test_adding_an_operator_is_logged_and_adding_a_member_is_not(run):
    run("add", "member@example.com")
    added = json.loads(run("add", "new@example.com", "--operator").output)
    assert find_user("new@example.com").operator
    assert logged_actions() == [
        (None, "Made an operator of", f"user {added['id']}", "Added as one")
    ]


def test_only_a_confirmed_account_can_be_promoted(run, make_user):
    confirmed, unconfirmed = make_user(), make_user()
    unconfirmed.confirmed_at = None
    run("promote", confirmed.email)
    assert run("promote", unconfirmed.email).exception.error == "unconfirmed"
    assert (confirmed.operator, unconfirmed.operator) == (True, False)


def test_demoting_also_forgets_the_second_factor(run, console, operator):
    run("demote", str(operator.id))
    assert console.get("/admin").status_code == 403
    assert second_factor.factor_of(operator.id) is None


def test_erasing_asks_first(run, user):
    email = user.email
    assert run("erase", email).exit_code != 0
    assert find_user(email)
    run("erase", email, "--yes")
    assert find_user(email) is None


def test_the_kill_switch_is_logged_from_the_command_line_too(run):
    run("pause", "apply-rewards", "--reason", "Audit failing", group=jobs.jobs)
    assert is_paused("apply-rewards")
    run("resume", "apply-rewards", group=jobs.jobs)
    assert not is_paused("apply-rewards")
    assert run("pause", "nonsense", group=jobs.jobs).exception.error == "no_such_job"
    assert sorted(logged_actions()) == [
        (None, "Paused", "apply-rewards", "Audit failing"),
        (None, "Resumed", "apply-rewards", "Not given"),
    ]

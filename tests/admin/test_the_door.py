import time

import pytest
from sqlalchemy import select

from app.admin import second_factor
from app.core.database import db
from app.core.models import Alert, Mail
from tests.admin.support import code_for, open_console, shown_key


def is_open(client):
    return client.get("/admin").status_code == 200


@pytest.fixture
def key(app, operator):
    """The key in the operator's own app, enrolled from another browser."""
    return open_console(app.test_client(), operator)


def test_a_password_alone_leads_only_to_the_question(client, operator):
    client.sign_in(operator)
    assert client.get("/admin/jobs").location == "/admin/code?next=/admin/jobs"
    client.submit("/admin/jobs/audit/pause", {"reason": "Because"})
    assert not second_factor.factor_of(operator.id)


def test_enrolling_opens_the_console_and_tells_the_operator(console, operator):
    assert is_open(console)
    assert "new second factor" in db.session.scalar(select(Mail.subject))


def test_enrolling_needs_a_code_from_the_key_that_was_shown(client, operator):
    shown_key(client.sign_in(operator))
    response = client.submit("/admin/code", {"code": code_for(second_factor.new_key())})
    assert response.status_code == 422
    assert not is_open(client)


def test_someone_with_only_the_password_cannot_enrol_a_second_app(app, client, operator):
    theirs = shown_key(client.sign_in(operator))
    owners = open_console(app.test_client(), operator)
    assert theirs != owners
    assert 'id="key"' not in client.get("/admin/code").text
    assert client.submit("/admin/code", {"code": code_for(theirs, 1)}).status_code == 422
    assert not is_open(client)
    assert second_factor.factor_of(operator.id).key == owners


def test_a_code_works_once_however_it_is_spaced(app, operator, key):
    code = code_for(key, 1)
    first, second = (app.test_client().sign_in(operator) for _ in range(2))
    first.submit("/admin/code", {"code": f" {code[:3]} {code[3:]}"})
    second.submit("/admin/code", {"code": code})
    assert (is_open(first), is_open(second)) == (True, False)


@pytest.mark.both_databases
def test_five_wrong_codes_lock_the_door_for_every_browser_and_raise_an_alert(
    app, client, clock, operator, key
):
    for wrong in ("", "x", "١٢٣٤٥٦", "12345678", code_for(key, 9)):
        guesser = app.test_client().sign_in(operator)
        assert guesser.submit("/admin/code", {"code": wrong}).status_code == 422
    client.sign_in(operator)
    assert client.submit("/admin/code", {"code": code_for(key, 1)}).status_code == 429
    assert "5 wrong codes" in db.session.scalar(select(Alert.message))
    clock.advance(minutes=16)
    client.submit("/admin/code", {"code": code_for(key, 1)})
    assert is_open(client)


def test_an_operators_api_token_opens_nothing(client, operator, key, bearer):
    for path in ("/admin", "/admin/code"):
        assert client.get(path, headers=bearer(operator)).location.startswith("/login")
    assert client.get("/metrics", headers=bearer(operator)).status_code == 403


def test_the_console_closes_after_eight_hours(console, monkeypatch):
    later = time.time() + 8 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert console.get("/admin").location.startswith("/admin/code")


def test_signing_in_again_asks_for_a_new_code(console):
    console.submit("/logout")
    console.submit("/login", {"email": "operator@example.com", "password": "a long password"})
    assert console.get("/admin").location.startswith("/admin/code")


def test_a_reset_closes_every_open_console(app, console, operator):
    second_factor.reset(operator.id)
    open_console(app.test_client(), operator)
    assert not is_open(console)


def test_an_operator_who_is_demoted_is_out_at_once(console, operator):
    operator.operator = False
    assert console.get("/admin").status_code == 403


@pytest.mark.parametrize(
    ("asked", "led_to"),
    [("/admin/log", "/admin/log"), ("//example.com", "/admin"), ("/admin/%0d%0a", "/admin")],
)
def test_the_door_leads_only_into_the_console(client, operator, key, asked, led_to):
    answer = client.sign_in(operator).submit(
        f"/admin/code?next={asked}", {"code": code_for(key, 1)}
    )
    assert answer.location == led_to

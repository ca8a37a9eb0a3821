import re

import pytest
from passlib.hash import sha256_crypt
from sqlalchemy import select

from app.accounts import signals, tokens, users
from app.accounts.models import Device
from app.core.database import db
from app.core.models import Mail

PASSWORD = "a long password"


def link_in_last_mail():
    body = db.session.scalars(select(Mail.body).order_by(Mail.id.desc())).first()
    return re.search(r"http://localhost(/\S+)", body)[1]


def signed_in(client):
    with client.session_transaction() as session:
        return "_user_id" in session


def register(client, email="new@example.com"):
    return client.submit("/register", {"email": email, "password": PASSWORD})


@pytest.mark.both_databases
def test_signing_up_signs_in_at_once_and_the_mailed_link_confirms(app, client):
    register(client, " New@Example.com ")
    assert signed_in(client)
    assert users.find_user("new@example.com").confirmed_at is None

    app.test_client().get(link_in_last_mail())

    assert users.find_user("new@example.com").confirmed_at is not None


def test_signing_up_with_a_taken_address_does_not_enter_its_account(client, make_user):
    make_user("new@example.com", password="another password")
    assert register(client).status_code == 302
    assert not signed_in(client)


def test_a_reset_changes_the_password_revokes_tokens_and_works_once(client, user, bearer):
    bearer(user)
    client.submit("/reset", {"email": user.email})
    link = link_in_last_mail()

    client.submit(link, {"password": PASSWORD, "password_confirm": PASSWORD})
    client.submit(link, {"password": "a second try", "password_confirm": "a second try"})
    client.submit("/login", {"email": user.email, "password": PASSWORD})

    assert signed_in(client)
    assert tokens.api_tokens(user.id) == []


def test_signing_up_claims_the_browsers_device_and_revokes_its_token(client):
    device_id, token = tokens.register_device()
    with client.session_transaction() as session:
        session["device"] = token
    claims = []

    with signals.device_claimed.connected_to(lambda *who, **what: claims.append((who, what))):
        register(client)

    assert claims == [((users.find_user("new@example.com").id,), {"device_id": device_id})]
    assert db.session.get(Device, device_id).digest is None


def test_a_form_without_its_csrf_token_is_refused(client):
    response = client.post("/register", data={"email": "new@example.com", "password": PASSWORD})
    assert response.status_code == 400
    assert users.find_user("new@example.com") is None


def test_guessing_passwords_is_cut_short(client, user):
    statuses = [
        client.submit("/login", {"email": user.email, "password": "wrong guess"}).status_code
        for _ in range(21)
    ]
    assert statuses == [200] * 20 + [429]


def test_a_device_token_is_stored_only_as_a_hash(client):
    token = client.post("/api/devices").json["token"]
    assert db.session.scalar(select(Device.digest)) == tokens.digest(token) != token


def test_an_account_made_in_code_can_sign_in_with_an_accented_password(client, make_user):
    password = "a long p\N{LATIN SMALL LETTER A WITH CIRCUMFLEX}ssword"
    user = make_user(password=password)
    client.submit("/login", {"email": user.email, "password": password})
    assert signed_in(client)


def test_a_link_that_was_mailed_with_the_slow_digest_still_confirms(app, client, user):
    user.confirmed_at = None
    digest = sha256_crypt.using(rounds=1000).hash(user.email)
    token = app.extensions["security"].confirm_serializer.dumps([user.fs_uniquifier, digest])
    client.get(f"/confirm/{token}")
    db.session.refresh(user)
    assert user.confirmed_at is not None

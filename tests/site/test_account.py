import re

import pytest

from app.accounts import tokens
from app.accounts.caller import Caller
from app.scans import profiles
from app.site import account, everything
from tests.money import Buyer
from tests.site.support import tables_holding

PASSWORD = "a long pa\N{COMBINING CIRCUMFLEX ACCENT}ssword"
CONFIRMED = {"password": PASSWORD, "understood": "on"}


@pytest.fixture
def ann(make_user, client):
    ann = make_user("ann@example.com", password=PASSWORD)
    profiles.save_profile(Caller(user_id=ann.id), ["lupin"], consent=True)
    client.sign_in(ann)
    return ann


@pytest.fixture
def reset_mail(app, ann):
    """A message to her in the outbox, with a secret link."""
    app.test_client().submit("/reset", {"email": ann.email})


@pytest.fixture
def device(app):
    client = app.test_client()
    client.submit("/get-started", {"conditions": "celery", "step": "save", "consent": "on"})
    return client


@pytest.mark.usefixtures("reset_mail")
def test_the_export_holds_every_feature_and_nobody_elses_data_or_any_secret(client, ann, device):
    token = tokens.issue_api_token(ann.id, "script")

    response = client.get("/account/export")

    assert "attachment" in response.headers["Content-Disposition"]
    assert {"account", "mail", "billing", "rewards", "contributions", "scans"} <= set(response.json)
    assert response.json["account"]["createdAt"] == "2027-03-10T12:00:00Z"
    assert response.json["scans"]["profiles"][0]["conditions"] == ["lupin"]
    assert response.json["mail"][0]["to"] == "ann@example.com"
    for other in ("celery", ann.password, tokens.digest(token), "/reset/"):
        assert other not in response.text


@pytest.mark.both_databases
@pytest.mark.usefixtures("reset_mail")
def test_deleting_leaves_no_address_condition_session_or_token(app, client, ann, bearer):
    elsewhere, token = app.test_client().sign_in(ann), bearer(ann)
    assert tables_holding("ann@example.com")
    assert tables_holding("lupin")

    response = client.submit("/account/delete", CONFIRMED, follow_redirects=True)

    assert "Your account is deleted." in response.text
    assert tables_holding("ann@example.com") == tables_holding("lupin") == set()
    assert elsewhere.get("/account/export").location.startswith("/login")
    assert app.test_client().get("/api/contributions", headers=token).status_code == 401


def test_deleting_cancels_the_subscription_at_stripe(client, ann, world):
    buyer = Buyer(world, ann)
    buyer.subscribe()
    assert "Manage your subscription" in client.get("/pricing").text
    assert "billed in GBP" in client.get("/pricing?currency=EUR").text

    client.submit("/account/delete", CONFIRMED)
    assert not tables_holding("ann@example.com")
    world.catch_up()

    assert buyer.subscription["status"] == "canceled"
    assert not tables_holding("ann@example.com")


@pytest.mark.parametrize("mistake", [{"password": "wrong"}, {"password": ""}, {"understood": ""}])
def test_deleting_needs_the_password_and_the_tick(client, ann, mistake):
    assert client.submit("/account/delete", CONFIRMED | mistake).status_code == 422
    assert tables_holding("lupin")


def test_a_password_is_recognised_however_its_accents_were_typed(client, ann):
    typed = {"password": "a long pâssword"}
    assert client.submit("/account/delete", CONFIRMED | typed).location == "/"


def test_a_deletion_that_fails_part_way_erases_nothing(client, ann, monkeypatch):
    def fail(user_id):
        raise RuntimeError

    monkeypatch.setattr(everything.users, "erase", fail)
    with pytest.raises(RuntimeError):
        client.submit("/account/delete", CONFIRMED)
    assert tables_holding("lupin")


def test_a_device_sees_exports_and_erases_its_own_conditions(device, ann):
    assert "Celery" in device.get("/account").text
    assert device.get("/account/export").json["scans"]["profiles"][0]["conditions"] == ["celery"]

    device.submit("/account/forget")

    assert not tables_holding("celery")
    assert tables_holding("lupin")


def test_conditions_change_only_under_a_consent_that_stands(device):
    device.submit("/account/conditions", {"conditions": ["mustard"]})
    assert tables_holding("mustard")
    assert not tables_holding("celery")

    device.submit("/account/forget")

    assert device.submit("/account/conditions", {"conditions": ["mustard"]}).status_code == 422
    assert not tables_holding("mustard")


def test_a_token_is_shown_once_works_and_is_revoked_only_by_its_owner(app, client, ann, user):
    token = re.search(r"mna_[\w-]+", client.submit("/account/tokens", {"name": "<i>"}).text)[0]
    page = client.get("/account/tokens").text
    revoke = re.search(r"/account/tokens/\d+/revoke", page)[0]

    def status():
        headers = {"Authorization": f"Bearer {token}"}
        return app.test_client().get("/api/contributions", headers=headers).status_code

    assert token not in page
    assert "<i>" not in page
    app.test_client().sign_in(user).submit(revoke)
    assert status() == 200
    client.submit(revoke)
    assert status() == 401


def test_tokens_are_limited_in_name_and_number(client, ann, monkeypatch):
    monkeypatch.setattr(account, "MAX_TOKENS", 1)
    names = [" ", "x" * 61, "first", "second"]
    statuses = [client.submit("/account/tokens", {"name": name}).status_code for name in names]
    assert statuses == [422, 422, 200, 422]
    assert [token.name for token in tokens.api_tokens(ann.id)] == ["first"]


def test_a_visitor_is_sent_to_sign_in(client):
    for path in ("/account/export", "/account/tokens", "/account/delete"):
        assert client.get(path).location == f"/login?next={path}"

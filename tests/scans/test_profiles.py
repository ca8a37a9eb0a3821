import re

import pytest
from sqlalchemy import func, select

from app.accounts import tokens
from app.accounts.caller import Caller
from app.accounts.signals import device_claimed
from app.core.database import db
from app.scans import personal_data, profiles
from app.scans.models import Profile, SavedProduct, Scan


def rows():
    tables = (Profile, Scan, SavedProduct)
    return [db.session.scalar(select(func.count()).select_from(table)) for table in tables]


@pytest.mark.both_databases
def test_the_api_stores_exactly_what_it_is_sent(client, bearer, user):
    for headers in (bearer(), bearer(user)):
        for conditions in (["milk", "ibs"], ["nuts"]):
            sent = {"conditions": conditions, "consent": True}
            assert client.put("/api/profile", json=sent, headers=headers).json == sent
        assert client.get("/api/profile", headers=headers).json == sent


def test_nothing_is_stored_without_explicit_consent(client, bearer):
    headers = bearer()
    for consent in ({}, {"consent": False}, {"consent": None}, {"consent": "yes"}, {"consent": 1}):
        body = {"conditions": ["milk"], **consent}
        assert client.put("/api/profile", json=body, headers=headers).status_code == 422
    assert rows() == [0, 0, 0]


def test_a_bad_request_leaves_the_stored_profile_alone(client, bearer):
    headers, stored = bearer(), {"conditions": ["milk"], "consent": True}
    client.put("/api/profile", json=stored, headers=headers)
    for body, error in [
        ({"conditions": ["eggs", "gout"], "consent": True}, "unknown_condition"),
        ({"conditions": [profiles.PEANUTS_WITH_NUTS], "consent": True}, "unknown_condition"),
        ({"conditions": "eggs", "consent": True}, "invalid_request"),
        ({"conditions": ["eggs"]}, "consent_required"),
    ]:
        assert client.put("/api/profile", json=body, headers=headers).json["error"] == error
    assert client.get("/api/profile", headers=headers).json == stored


def test_a_profile_needs_someone_to_belong_to(client):
    assert client.put("/api/profile", json={"conditions": [], "consent": True}).status_code == 401
    assert client.get("/api/profile").json == {"conditions": [], "consent": False}


@pytest.mark.both_databases
def test_withdrawing_consent_erases_everything_of_ones_own(member, new_shopper, bearer, stock):
    barcode, other = stock("Rice."), new_shopper().has("eggs")
    member.adds("Sam", "eggs")
    member.lookup(barcode)
    member.saves(barcode)
    assert rows() == [3, 1, 1]

    body = {"conditions": ["milk"], "consent": False}
    answer = member.client.put("/api/profile", json=body, headers=bearer(member.user))

    assert answer.json == {"conditions": [], "consent": False}
    assert member.lookup(barcode)["verdict"] is None
    assert rows() == [1, 0, 0]
    assert profiles.own_conditions(other.caller) == ("eggs",)


def test_a_stranger_forgetting_erases_nobody(shopper):
    shopper.has("milk")
    profiles.forget(Caller())
    assert rows() == [1, 0, 0]


@pytest.mark.both_databases
def test_signing_in_adds_the_devices_conditions_and_loses_none(member):
    member.avoids("coconut")
    device = Caller(device_id=tokens.register_device()[0])
    profiles.save_profile(device, ["eggs", "milk"], consent=True)

    device_claimed.send(member.user.id, device_id=device.device_id)

    assert profiles.own_conditions(member.caller) == ("milk", "eggs")
    assert profiles.own_profile(member.caller).avoid == ["coconut"]
    assert profiles.own_profile(device) is None


def test_conditions_chosen_before_signing_up_carry_over(client):
    client.submit("/get-started", {"conditions": "coeliac", "step": "save", "consent": "on"})
    client.submit("/register", {"email": "new@example.com", "password": "a long password"})

    assert client.get("/api/profile").json["conditions"] == ["coeliac"]
    assert db.session.scalars(select(Profile.device_id)).all() == [None]


def test_a_device_with_no_profile_gives_no_consent_for_its_owner(user):
    device_claimed.send(user.id, device_id=tokens.register_device()[0])
    assert rows() == [0, 0, 0]


def test_without_a_script_tree_nuts_brings_peanuts_unless_that_is_unticked(client):
    ticked = re.findall(
        r'name="conditions" value="([^"]+)" checked', client.get("/get-started").text
    )

    assert profiles.picked(["nuts", *ticked]) == ("nuts", "peanuts")
    assert profiles.picked(["milk", *ticked]) == ("milk",)
    assert profiles.picked(["nuts"]) == ("nuts",)


def test_peanuts_that_were_unticked_stay_unticked(shopper):
    page = shopper.has("nuts").page("/get-started")
    assert re.findall(r'name="conditions" value="([^"]+)" checked', page) == ["nuts"]


def test_an_export_holds_all_of_it_and_erasing_leaves_none(member, stock, clock):
    barcode = stock("Rice.")
    member.adds("Sam", "eggs")
    member.avoids("coconut", "Sam")
    member.tolerates("gos")
    member.lookup(barcode)
    member.saves(barcode)

    held = personal_data.export(member.user.id)

    assert [tuple(profile.values()) for profile in held["profiles"]] == [
        (None, ["milk"], [], ["gos"], clock.now),
        ("Sam", ["eggs"], ["coconut"], [], clock.now),
    ]
    assert held["history"] == [{"barcode": barcode, "scannedAt": clock.now}]
    assert held["savedProducts"] == [{"barcode": barcode, "savedAt": clock.now}]
    personal_data.erase(member.user.id)
    assert rows() == [0, 0, 0]


def test_a_device_can_export_its_own_profile_and_no_users(shopper):
    device_id = tokens.register_device()[0]
    assert device_id == shopper.has("milk").user.id
    profiles.save_profile(Caller(device_id=device_id), ["fish"], consent=True)

    held = personal_data.export_device(device_id)

    assert [profile["conditions"] for profile in held["profiles"]] == [["fish"]]

import pytest
from sqlalchemy import func, select

from app.accounts.models import Device
from app.core.database import db
from app.diet.conditions import Condition
from app.diet.verdicts import Evidence, Needs, Verdict, assess
from app.scans.models import Profile
from app.site.onboarding import EXAMPLES

AGREED = {"step": "save", "consent": "on"}


def stored():
    return [list(conditions) for conditions in db.session.scalars(select(Profile.conditions))]


@pytest.mark.parametrize(("step", "status"), [("", 200), ("back", 200), ("save", 422)])
def test_before_consent_the_conditions_are_only_in_the_form(client, step, status):
    response = client.submit("/get-started", {"conditions": "lupin", "step": step})

    assert response.status_code == status
    assert 'value="lupin"' in response.text
    assert stored() == []
    assert db.session.scalar(select(func.count(Device.id))) == 0
    with client.session_transaction() as session:
        assert "lupin" not in repr(dict(session))


def test_consent_leads_to_a_first_verdict_and_an_offer_to_sign_up(client):
    saved = client.submit("/get-started", {"conditions": ["fish"], **AGREED})
    page = client.get(saved.location).text

    assert (saved.location, stored()) == ("/get-started/verdict", [["fish"]])
    assert 'class="verdict avoid"' in page
    assert 'href="/register"' in page


def test_every_condition_has_an_example_that_is_not_clear():
    for condition in Condition:
        found = {assess(Evidence(text), Needs((condition,))).verdict for text in EXAMPLES.values()}
        assert found & {Verdict.AVOID, Verdict.CAUTION}, condition


def test_choosing_nothing_or_nonsense_is_explained(client):
    assert "Choose at least one" in client.submit("/get-started", AGREED).text
    assert "not a condition" in client.submit("/get-started", {"conditions": "x", **AGREED}).text
    assert client.get("/get-started/verdict").location == "/get-started"
    assert stored() == []


def test_conditions_follow_a_visitor_who_signs_up(client):
    client.submit("/get-started", {"conditions": ["lupin"], **AGREED})
    client.submit("/register", {"email": "new@example.com", "password": "a long password"})
    page = client.get("/account").text
    assert "new@example.com (not confirmed)" in page
    assert "Lupin" in page

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import select

from app.accounts.users import find_user
from app.core.database import db
from app.core.models import Mail
from app.referrals import codes, sponsors
from app.site import everything

EMAIL = "friend@example.com"


@pytest.fixture
def code(user):
    return codes.code_of(user.id)


def register(client, email=EMAIL, **fields):
    return client.submit("/register", {"email": email, "password": "a long password", **fields})


def sponsor_of(email=EMAIL):
    referral = sponsors.referral_of(find_user(email).id)
    return referral and referral.sponsor_id


@given(
    st.text(codes.ALPHABET, min_size=8, max_size=8),
    st.sampled_from(["", " ", "-", "–", "\N{NO-BREAK SPACE}"]),
    st.sampled_from([str.upper, str.lower]),
    st.sampled_from(["{}", " {}.\n", '"{}"']),
)
def test_a_code_may_be_typed_in_any_case_and_grouping(code, gap, case, frame):
    assert codes.normalise(case(frame.format(code[:4] + gap + code[4:]))) == code


@pytest.mark.parametrize(
    "pasted",
    [
        "https://munchable.example/r/CDFH3467",
        "munchable.example/r/cdfh3467/?utm_source=chat#top",
        "Try this! <http://127.0.0.1:8000/r/CDFH3467>. See you",
        "ＣＤＦＨ３４６７",
    ],
)
def test_a_pasted_link_is_its_code(pasted):
    assert codes.normalise(pasted) == "CDFH3467"


def test_an_account_keeps_its_code_and_a_clash_is_drawn_again(monkeypatch, make_user):
    draws = iter("C" * 16 + "D" * 8)
    monkeypatch.setattr(codes.secrets, "choice", lambda _alphabet: next(draws))
    first, second = make_user().id, make_user().id
    assert [codes.code_of(who) for who in (first, second, first)] == ["C" * 8, "D" * 8, "C" * 8]


def test_the_sponsor_is_kept_when_the_address_is_confirmed_in_another_browser(app, user, code):
    phone, laptop = app.test_client(), app.test_client()
    page = phone.get(f"/r/{code.lower()}/", follow_redirects=True).text
    assert f'value="{code}"' in page
    assert "25% off" in page
    register(phone)
    unconfirmed = phone.get("/referrals").text
    assert "25% off for joining through a friend" in unconfirmed
    assert "/r/" not in unconfirmed

    laptop.get(re.search(r"/confirm/\S+", db.session.scalar(select(Mail.body)))[0])
    assert find_user(EMAIL).confirmed_at
    assert sponsor_of() == user.id
    page = app.test_client().sign_in(user).get("/referrals").text
    assert "50% is expected 16 days after they first pay" in page
    assert EMAIL not in page


def test_a_typed_code_beats_the_link_and_a_link_serves_one_account(client, make_user, code):
    other = make_user()
    client.get(f"/r/{code}")
    register(client, referral_code=codes.code_of(other.id).lower())
    assert sponsor_of() == other.id

    client.submit("/logout")
    register(client, "next@example.com")
    assert sponsor_of("next@example.com") is None


def test_a_mistyped_code_is_pointed_out_before_the_account_is_made(client, user, code):
    client.get(f"/r/{code}")
    for typed in (code[:-1], "<b>?</b>", "x" * 100_000):
        page = register(client, referral_code=typed).text
        assert "We do not know that code." in page
        assert "<b>?" not in page
    assert find_user(EMAIL) is None

    register(client, referral_code=" ")
    assert sponsor_of() == user.id


def test_only_an_account_in_good_standing_is_a_sponsor(client, make_user):
    suspended, unconfirmed, deleted = people = [make_user() for _ in range(3)]
    theirs = [codes.code_of(person.id) for person in people]
    suspended.active, unconfirmed.confirmed_at = False, None
    everything.erase(deleted.id)
    assert {client.get(f"/r/{code}").status_code for code in (*theirs, "-", "%ff")} == {404}


def test_an_existing_account_cannot_gain_a_sponsor(app, make_user, user, code):
    member = make_user(EMAIL)
    register(app.test_client(), referral_code=code)
    for who, told in ((member, "for new accounts"), (user, "your own link")):
        assert told in app.test_client().sign_in(who).get(f"/r/{code}", follow_redirects=True).text
        assert sponsors.referral_of(who.id) is None

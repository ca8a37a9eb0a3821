import re

from sqlalchemy import select

from app.accounts import users
from app.core.database import db
from app.core.models import Mail

PASSWORD = "a long password"


def last_mail():
    return db.session.scalars(select(Mail).order_by(Mail.id.desc())).first()


def test_a_referral_code_is_filled_in_and_survives_a_mistake(client):
    with client.session_transaction() as session:
        session["referral_code"] = "FRIEND22"
    assert 'value="FRIEND22"' in client.get("/register").text

    form = {"email": "new@example.com", "password": "short", "referral_code": "OTHER333"}
    page = client.submit("/register", form).text
    assert "A password needs at least 8 characters" in page
    assert 'value="OTHER333"' in page
    assert 'value="new@example.com"' in page


def test_a_wrong_password_and_an_unknown_address_read_the_same(client, make_user):
    make_user("ann@example.com", password=PASSWORD)
    for email in ("ann@example.com", "bob@example.com"):
        page = client.submit("/login", {"email": email, "password": "a wrong guess"}).text
        assert page.count("That e-mail address and password do not match.") == 1


def test_signing_in_or_up_leads_back_to_where_one_was(client):
    page = client.get("/account/tokens", follow_redirects=True).text
    assert 'name="next" type="hidden" value="/account/tokens"' in page
    assert 'href="/register?next=/account/tokens"' in page


def test_an_address_changes_by_a_link_sent_to_the_new_one(client, user):
    client.sign_in(user).submit("/change-email", {"email": "o'neil@example.com"})
    mail = last_mail()
    assert (mail.recipient, users.find_user(mail.recipient)) == ("o'neil@example.com", None)

    page = client.get(re.search(r"http://localhost(/\S+)", mail.body)[1], follow_redirects=True)

    assert "Your e-mail address is changed." in page.text
    assert users.find_user("o'neil@example.com").id == user.id


def test_a_changed_password_is_announced_by_mail(client, make_user):
    client.sign_in(make_user(password=PASSWORD))
    new = {"new_password": "another one", "new_password_confirm": "another one"}
    assert client.submit("/change", {"password": PASSWORD, **new}).location == "/account"
    assert last_mail().subject == "Your Munchable password has been changed"
    assert "http://localhost/reset" in last_mail().body


def test_signing_up_twice_tells_only_the_owner(client, user):
    client.submit("/register", {"email": user.email, "password": PASSWORD})
    assert "already has an account" in last_mail().body
    assert "already" not in client.get("/").text

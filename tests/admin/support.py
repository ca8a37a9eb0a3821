import re
import time

from passlib.totp import TOTP
from sqlalchemy import select

from app.admin.models import Action
from app.core.database import db


def code_for(key, steps_ahead=0):
    return TOTP(key).generate(time=int(time.time()) + 30 * steps_ahead).token


def shown_key(client):
    return re.search(r'id="key">([^<]+)', client.get("/admin/code").text)[1].replace(" ", "")


def open_console(client, operator):
    """Sign a new operator in and enrol their app, through the pages. Gives the app's key."""
    key = shown_key(client.sign_in(operator))
    assert client.submit("/admin/code", {"code": code_for(key)}).location == "/admin"
    return key


def words(response):
    """A page's main text, without its markup."""
    assert response.status_code == 200
    main = response.text.partition("<main")[2].partition("</main>")[0]
    return " ".join(re.sub(r"<[^>]+>", "", main).split())


def logged_actions():
    query = select(Action.operator_id, Action.name, Action.subject, Action.reason)
    rows = db.session.execute(query.where(Action.name != "Enrolled").order_by(Action.id))
    return [tuple(row) for row in rows]

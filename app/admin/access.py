"""The console's door: an operator's browser session, and a recent code from their app."""

import time

import flask_login
import segno
from flask import Blueprint, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from app.accounts.caller import require_user
from app.accounts.models import User
from app.accounts.users import get_user
from app.admin import second_factor
from app.admin.actions import logged
from app.admin.forms import page_asked_for
from app.admin.models import SecondFactor
from app.core.errors import Refusal
from app.core.settings import settings
from app.core.web import go_to

OPENED = "console"
# Kept by the browser that was shown it. A stored one would be shown to a password thief too.
NEW_KEY = "console-key"

blueprint = Blueprint("door", __name__)


def require_operator() -> User:
    """API tokens are read only under /api/, so this always means a browser's session."""
    user = get_user(require_user())
    if not user.operator:
        raise Refusal("forbidden", "This page is for Munchable's operators.", 403)
    return user


def guard() -> ResponseReturnValue | None:
    factor = second_factor.factor_of(require_operator().id)
    enrolment, opened_at = session.get(OPENED, (None, 0))
    recent = time.time() - opened_at < 3600 * settings().console_hours
    if factor and factor.enrolment == enrolment and recent:
        return None
    back = request.full_path.rstrip("?") if request.method == "GET" else None
    return go_to(url_for("admin.door.ask", next=back))


@blueprint.get("/admin/code")
def ask(error: str = "") -> str:
    operator = require_operator()
    if second_factor.factor_of(operator.id):
        return render_template("admin/code.html", error=error)
    key = session.setdefault(NEW_KEY, second_factor.new_key())
    code = segno.make_qr(second_factor.provisioning_uri(key, operator.email or ""))
    picture = code.svg_inline(omitsize=True, light="#fff", title="QR code for your app")
    return render_template("admin/code.html", error=error, key=key, picture=Markup(picture))


@blueprint.post("/admin/code")
def answer() -> ResponseReturnValue:
    operator_id, code = require_operator().id, request.form.get("code", "")
    try:
        if factor := second_factor.factor_of(operator_id):
            second_factor.verify(factor, code)
        else:
            factor = _enrol(operator_id, code)
    except Refusal as refusal:
        return ask(refusal.message), refusal.status
    session.pop(NEW_KEY, None)
    session[OPENED] = factor.enrolment, time.time()
    return go_to(page_asked_for("/admin"))


def _enrol(operator_id: int, code: str) -> SecondFactor:
    key = session.setdefault(NEW_KEY, second_factor.new_key())
    factor = second_factor.enrol(operator_id, key, code)
    with logged(operator_id, "Enrolled", "a second factor", "First visit", user_id=operator_id):
        return factor


def _close(*_: object, **__: object) -> None:
    session.pop(OPENED, None)
    session.pop(NEW_KEY, None)


flask_login.user_logged_in.connect(_close)
flask_login.user_logged_out.connect(_close)

"""Sign-up, confirmation, sign-in and password reset, all by Flask-Security."""

from typing import Any
from urllib.parse import urlsplit

import flask_security
from flask import Flask, g, request, session
from flask_security import EmailValidateException, MailUtil, Security, SQLAlchemyUserDatastore
from passlib.exc import PasswordSizeError
from werkzeug.wrappers import Response

from app.accounts import signals, tokens
from app.accounts.caller import SESSION_DEVICE, session_device_id
from app.accounts.models import User
from app.accounts.users import normalise_email
from app.core import clock, mail
from app.core.database import db
from app.core.error_pages import refused
from app.core.errors import Refusal
from app.core.throttle import throttle

CONFIG = {
    "SECURITY_REGISTERABLE": True,
    "SECURITY_CONFIRMABLE": True,
    "SECURITY_RECOVERABLE": True,
    "SECURITY_CHANGEABLE": True,
    "SECURITY_CHANGE_EMAIL": True,
    # People sign up in a shop, and scan on before they open their mail.
    "SECURITY_LOGIN_WITHOUT_CONFIRMATION": True,
    "SECURITY_RETURN_GENERIC_RESPONSES": True,
    "SECURITY_PASSWORD_CONFIRM_REQUIRED": False,
    # No pepper, so that rotating the signing key leaves passwords working.
    "SECURITY_PASSWORD_SINGLE_HASH": {"argon2"},
    "SECURITY_PASSWORD_SCHEMES": ["argon2"],
    # For the digest in a signed link, which guards no secret. The second, the default, takes 0.4 s
    # and is only read, in links that are already in someone's mailbox.
    "SECURITY_HASHING_SCHEMES": ["hex_sha256", "sha256_crypt"],
    "SECURITY_API_ENABLED_METHODS": ["session"],
    "SECURITY_LOGOUT_CSRF": True,
    "SECURITY_JOIN_USER_ROLES": False,
    # Addresses are stored in lower case, so a plain comparison can use the index.
    "SECURITY_USER_IDENTITY_ATTRIBUTES": [{"email": {"mapper": flask_security.uia_email_mapper}}],
    "SECURITY_EMAIL_HTML": False,
    "SECURITY_DATETIME_FACTORY": clock.now,
    "SECURITY_STATIC_FOLDER": None,
    "SECURITY_POST_LOGIN_VIEW": "/scan",
    "SECURITY_POST_REGISTER_VIEW": "/scan",
    "SECURITY_POST_CONFIRM_VIEW": "/scan",
    "SECURITY_POST_CHANGE_VIEW": "/account",
    "SECURITY_POST_CHANGE_EMAIL_VIEW": "/account",
}


class Outbox(MailUtil):  # type: ignore[misc]
    def send_mail(
        self,
        template: str,
        subject: str,
        recipient: str,
        sender: str,
        body: str,
        *_: Any,
        **kw: Any,
    ) -> None:
        db.session.flush()
        user_id = kw["user"].id if kw.get("user") else None
        mail.queue(recipient, str(subject), body, user_id=user_id, urgent=True)
        db.session.commit()

    def normalize(self, email: str) -> str:
        try:
            return normalise_email(email)
        except Refusal as refusal:
            raise EmailValidateException(refusal.message) from None

    validate = normalize


def init_security(app: Flask) -> None:
    app.config.update(CONFIG)
    security = Security(app, SQLAlchemyUserDatastore(db, User, None), mail_util_cls=Outbox)
    # The last key signs. Flask-Security puts the new one first, and would go on using the old.
    for links in ("confirm", "reset", "change_email"):
        getattr(security, f"{links}_serializer").secret_keys.reverse()
    # Its own tokens are accepted in URLs and cannot be revoked one by one; ours replace them.
    security.login_manager.request_loader(lambda _request: None)
    # We have no roles, and working out a visitor's would load their row on every request.
    security.principal.identity_loaders.clear()
    app.before_request_funcs.setdefault("security", []).extend([_refuse_malformed, _throttle_forms])
    app.register_error_handler(PasswordSizeError, _password_too_long)
    flask_security.user_registered.connect(_registered, app)
    flask_security.user_authenticated.connect(_signed_in, app)
    flask_security.password_reset.connect(_password_reset, app)


def _refuse_malformed() -> None:
    """What Flask-Security would crash on. JSON would also go round the limit for each address."""
    if request.is_json:
        raise Refusal("unsupported_media_type", "This page takes a form, and not JSON.", 415)
    try:
        for address in request.values.getlist("next"):
            urlsplit(address)
    except ValueError:
        raise Refusal("invalid_request", "next: That is not an address.", 400) from None


def _throttle_forms() -> None:
    if request.method != "POST" or request.endpoint == "security.logout":
        return
    form = request.endpoint or ""
    throttle(form, request.remote_addr, "20/minute")
    if email := request.form.get("email", "").strip().lower():
        throttle(form, tokens.digest(email), "20/hour")


def _password_too_long(_error: PasswordSizeError) -> Response:
    """Flask-Security holds a new password to 128 characters, and hashes an old one unchecked."""
    return refused(Refusal("password_too_long", "A password has at most 128 characters."))


def _registered(_app: Flask, user: User, **_: object) -> None:
    db.session.flush()
    signals.signed_up.send(user.id)
    db.session.commit()


def _signed_in(_app: Flask, user: User, **_: object) -> None:
    session.permanent = True
    g.pop("caller", None)
    if device_id := session_device_id():
        signals.device_claimed.send(user.id, device_id=device_id)
        tokens.revoke_device(device_id)
        db.session.commit()
    session.pop(SESSION_DEVICE, None)


def _password_reset(_app: Flask, user: User, **_: object) -> None:
    # A reset is how an owner takes an account back.
    tokens.revoke_all_api_tokens(user.id)
    db.session.commit()

"""Making, finding, writing to and erasing users."""

import logging
from uuid import uuid4

from email_validator import EmailNotValidError, validate_email
from flask import current_app
from flask_security import hash_password
from sqlalchemy import select

from app.accounts import tokens
from app.accounts.models import User
from app.core import clock, mail
from app.core.database import db, lock
from app.core.errors import Refusal

log = logging.getLogger(__name__)


def normalise_email(typed: str) -> str:
    """One spelling for each address, however it was typed."""
    try:
        address = validate_email(typed.strip(), check_deliverability=False, test_environment=True)
    except EmailNotValidError as invalid:
        raise Refusal("invalid_email", f"That is not an e-mail address. {invalid}") from None
    return address.normalized.lower()


def normalise_password(typed: str) -> str:
    """As Flask-Security's forms store and compare it, however its accents were typed."""
    return str(current_app.extensions["security"].password_util.normalize(typed))


def get_user(user_id: int) -> User:
    return db.session.get_one(User, user_id)


def lock_living(user_id: int | None) -> None:
    """Take a user's lock before storing anything on them, so that it cannot follow their erasure.

    Without a user, as for a device, it does nothing.
    """
    if user_id is not None:
        lock("user", user_id)
        if db.session.scalar(select(User.deleted_at).where(User.id == user_id)):
            raise Refusal("unauthenticated", "This account has been deleted.", 401)


def find_user(email: str) -> User | None:
    return db.session.scalar(select(User).where(User.email == normalise_email(email)))


def create_account(email: str, *, password: str | None = None, operator: bool = False) -> User:
    """A confirmed account. With no password, its owner sets one by a reset. The caller commits."""
    if find_user(email):
        raise Refusal("email_taken", f"{email} already has an account.", 409)
    user = User(
        email=normalise_email(email),
        password=password and hash_password(normalise_password(password)),
        operator=operator,
        confirmed_at=clock.now(),
    )
    db.session.add(user)
    db.session.flush()
    return user


def suspend(user_id: int) -> None:
    """They cannot sign in, use a token or earn. Their data and billing stay. The caller commits."""
    user = get_user(user_id)
    user.active = False
    user.fs_uniquifier = uuid4().hex


def reinstate(user_id: int) -> None:
    user = get_user(user_id)
    if user.deleted_at:
        raise Refusal("deleted", "A deleted account cannot be brought back.", 409)
    user.active = True


def notify(
    user_id: int, template: str, *, once_key: str, urgent: bool = False, **context: object
) -> None:
    """Queue `mail/<template>.txt` for a user, once. The caller commits."""
    if recipient := get_user(user_id).email:
        subject, body = mail.render(template, **context)
        mail.queue(recipient, subject, body, user_id=user_id, once_key=once_key, urgent=urgent)


def export(user_id: int) -> dict[str, object]:
    user = get_user(user_id)
    return {
        "email": user.email,
        "currency": user.currency,
        "createdAt": user.created_at,
        "confirmedAt": user.confirmed_at,
        "apiTokens": [
            {"name": token.name, "createdAt": token.created_at}
            for token in tokens.api_tokens(user_id)
        ],
    }


def erase(user_id: int) -> None:
    """Leave a row that names nobody and that nobody can sign in to. The caller commits."""
    user = get_user(user_id)
    user.email = user.password = user.currency = None
    user.active = user.operator = False
    user.fs_uniquifier = uuid4().hex
    user.deleted_at = clock.now()
    tokens.revoke_all_api_tokens(user_id)
    mail.erase(user_id)
    # Restoring a backup would bring them back, and this says whom to erase again.
    log.info("User %d was erased", user_id)

"""Codes from an authenticator app. They follow the real time, as the operator's phone does."""

import secrets
import time
from datetime import timedelta

from passlib.exc import TokenError
from passlib.totp import TOTP
from sqlalchemy import delete

from app.accounts.users import get_user, notify
from app.admin.models import SecondFactor
from app.core import clock
from app.core.alerts import alert
from app.core.database import db, lock
from app.core.errors import Refusal

TRIES = 5
LOCKED_FOR = timedelta(minutes=15)


def factor_of(user_id: int) -> SecondFactor | None:
    return db.session.get(SecondFactor, user_id)


def new_key() -> str:
    return str(TOTP.new().base32_key)


def provisioning_uri(key: str, email: str) -> str:
    # A colon separates the issuer from the label.
    return str(TOTP(key).to_uri(label=email.replace(":", ""), issuer="Munchable"))


def enrol(user_id: int, key: str, code: str) -> SecondFactor:
    """Only a reset on the server makes way for a second enrolment. The caller commits."""
    lock("user", user_id)
    if factor_of(user_id):
        raise Refusal("already_enrolled", "This account already has an authenticator app.", 409)
    if (step := _step_of(code, key, after=None)) is None:
        raise _wrong_code()
    factor = SecondFactor(user_id=user_id, key=key, enrolment=secrets.token_hex(8), last_step=step)
    db.session.add(factor)
    once_key, email = f"second-factor:{factor.enrolment}", get_user(user_id).email
    notify(user_id, "second_factor_enrolled", once_key=once_key, urgent=True, email=email)
    return factor


def verify(factor: SecondFactor, code: str) -> None:
    """Wrong codes are counted in the database, so neither Redis nor a new address resets them."""
    lock("user", factor.user_id)
    if factor.locked_until and factor.locked_until > clock.now():
        message = f"That is too many wrong codes. Try again at {factor.locked_until:%H:%M} UTC."
        raise Refusal("rate_limited", message, 429)
    step = _step_of(code, factor.key, after=factor.last_step)
    if step is None:
        _count_failure(factor)
        db.session.commit()
        raise _wrong_code()
    factor.last_step, factor.failures = step, 0
    db.session.commit()


def reset(user_id: int) -> None:
    db.session.execute(delete(SecondFactor).where(SecondFactor.user_id == user_id))


def _count_failure(factor: SecondFactor) -> None:
    factor.failures += 1
    if factor.failures % TRIES == 0:
        factor.locked_until = clock.now() + LOCKED_FOR
        alert(
            f"second-factor:{factor.user_id}",
            f"Someone signed in as operator {factor.user_id} has typed {factor.failures} wrong "
            "codes in a row. If it was not them, their password is known.",
        )


def _step_of(code: str, key: str, *, after: int | None) -> int | None:
    try:
        return int(TOTP(key).match(code, time=int(time.time()), last_counter=after).counter)
    except TokenError:
        return None


def _wrong_code() -> Refusal:
    return Refusal("wrong_code", "That code is wrong, or has been used. Type the next one.")

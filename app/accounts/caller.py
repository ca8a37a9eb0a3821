"""Who is asking: a user, an anonymous device, or a visitor whom we know nothing about."""

from dataclasses import dataclass

from flask import g, request, session
from flask_security import current_user
from sqlalchemy import bindparam, select

from app.accounts import tokens
from app.accounts.models import ApiToken, Device, User
from app.core.errors import Refusal
from app.core.prepared import Prepared
from app.core.throttle import throttle
from app.core.web import is_api

SESSION_DEVICE = "device"

_users, _api_tokens, _devices = User.__table__, ApiToken.__table__, Device.__table__
_ACTIVE_USER = select(_users.c.id, _users.c.confirmed_at.is_not(None)).where(_users.c.active)
_USER_BY_SESSION = Prepared(_ACTIVE_USER.where(_users.c.fs_uniquifier == bindparam("key")))
_USER_BY_TOKEN = Prepared(
    _ACTIVE_USER.join(_api_tokens).where(_api_tokens.c.digest == bindparam("key"))
)
_DEVICE_BY_TOKEN = Prepared(select(_devices.c.id).where(_devices.c.digest == bindparam("key")))


@dataclass(frozen=True, slots=True)
class Caller:
    user_id: int | None = None
    device_id: int | None = None
    confirmed: bool = False

    @property
    def known(self) -> bool:
        return self.user_id is not None or self.device_id is not None

    @property
    def key(self) -> str:
        """Names a known caller in a receipt or a rate limit."""
        return f"user:{self.user_id}" if self.user_id else f"device:{self.device_id}"


def current_caller() -> Caller:
    caller: Caller | None = g.get("caller")
    if caller is None:
        caller = g.caller = _identify()
    return caller


def known_caller() -> Caller:
    """The caller of something that is stored. A new browser becomes a device here."""
    caller = current_caller()
    if caller.known:
        return caller
    if is_api() and not request.cookies:
        raise Refusal("unauthenticated", "Send a token. POST /api/devices gives you one.", 401)
    device_id, session[SESSION_DEVICE] = new_device()
    session.permanent = True
    caller = g.caller = Caller(device_id=device_id)
    return caller


def new_device() -> tuple[int, str]:
    throttle("new-device", request.remote_addr, "120/hour")
    return tokens.register_device()


def require_user() -> int:
    """The id of the user who is signed in, whether or not their address is confirmed yet."""
    caller = current_caller()
    if caller.user_id is not None:
        return caller.user_id
    if caller.known and is_api():
        raise Refusal("account_required", "This needs an account. Sign up to continue.", 403)
    raise Refusal("unauthenticated", "Sign in to continue.", 401)


def require_account() -> int:
    user_id = require_user()
    if not current_caller().confirmed:
        raise Refusal("unconfirmed", "Confirm your e-mail address first: we sent you a link.", 403)
    return user_id


def session_device_id() -> int | None:
    token = session.get(SESSION_DEVICE)
    return _device_id(token) if token else None


def _identify() -> Caller:
    authorization = request.authorization
    if authorization and authorization.type == "bearer" and request.path.startswith("/api/"):
        return _token_holder(authorization.token or "")
    # A session spares us loading the whole user. Flask-Login decides every other case.
    if "_user_id" in session and (user := _user(_USER_BY_SESSION, session["_user_id"])):
        return user
    if current_user.is_authenticated:
        return Caller(user_id=current_user.id, confirmed=current_user.confirmed_at is not None)
    return Caller(device_id=session_device_id())


def _token_holder(token: str) -> Caller:
    if token.startswith(tokens.ACCOUNT_PREFIX):
        if user := _user(_USER_BY_TOKEN, tokens.digest(token)):
            return user
    elif device_id := _device_id(token):
        return Caller(device_id=device_id)
    raise Refusal("invalid_token", "That token is unknown or has been revoked.", 401)


def _user(query: Prepared[int], key: str) -> Caller | None:
    rows = query.rows(key=key)
    return Caller(user_id=rows[0][0], confirmed=rows[0][1]) if rows else None


def _device_id(token: str) -> int | None:
    return _DEVICE_BY_TOKEN.value(key=tokens.digest(token))

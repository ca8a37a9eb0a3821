"""Bearer tokens for accounts and devices: random, shown once, and stored only as a hash."""

import hashlib
import secrets

from sqlalchemy import delete, select, update

from app.accounts.models import ApiToken, Device
from app.core.database import db

ACCOUNT_PREFIX = "mna_"
DEVICE_PREFIX = "mnd_"


def digest(token: str) -> str:
    # 256 random bits cannot be guessed, so a slow hash would add nothing.
    return hashlib.sha256(token.encode()).hexdigest()


def issue_api_token(user_id: int, name: str) -> str:
    token = ACCOUNT_PREFIX + secrets.token_urlsafe(32)
    db.session.add(ApiToken(user_id=user_id, name=name, digest=digest(token)))
    db.session.commit()
    return token


def api_tokens(user_id: int) -> list[ApiToken]:
    query = select(ApiToken).where(ApiToken.user_id == user_id).order_by(ApiToken.id)
    return list(db.session.scalars(query))


def revoke_api_token(user_id: int, token_id: int) -> None:
    db.session.execute(delete(ApiToken).where(ApiToken.user_id == user_id, ApiToken.id == token_id))
    db.session.commit()


def revoke_all_api_tokens(user_id: int) -> None:
    db.session.execute(delete(ApiToken).where(ApiToken.user_id == user_id))


def register_device() -> tuple[int, str]:
    token = DEVICE_PREFIX + secrets.token_urlsafe(32)
    device = Device(digest=digest(token))
    db.session.add(device)
    db.session.commit()
    return device.id, token


def revoke_device(device_id: int) -> None:
    db.session.execute(update(Device).where(Device.id == device_id).values(digest=None))

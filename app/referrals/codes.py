"""Referral codes, which can be read aloud or typed from another phone's screen."""

import re
import secrets
import unicodedata

from sqlalchemy import select

from app.accounts.models import User
from app.core.database import db, insert
from app.referrals.models import ReferralCode

# No character looks like another, and with no vowels none spells a word.
ALPHABET = "34679CDFHJKMNPRTWX"
LENGTH = 8

IN_A_LINK = re.compile(r"/R/([^/?#\s]+)")


def code_of(user_id: int) -> str:
    """An account's code, made when it is first asked for. The caller commits."""
    theirs = select(ReferralCode.code).where(ReferralCode.user_id == user_id)
    while not (code := db.session.scalar(theirs)):
        fresh = "".join(secrets.choice(ALPHABET) for _ in range(LENGTH))
        statement = insert(ReferralCode).values(user_id=user_id, code=fresh)
        db.session.execute(statement.on_conflict_do_nothing())
    return code


def normalise(typed: str) -> str:
    """The code in what was typed or pasted, whatever its case, spaces and punctuation."""
    text = unicodedata.normalize("NFKC", typed).upper()
    link = IN_A_LINK.search(text)
    return re.sub(r"[^A-Z0-9]", "", link[1] if link else text)


def owner_of(typed: str) -> int | None:
    """The account that this code would make a sponsor."""
    query = (
        select(User.id)
        .join(ReferralCode)
        .where(ReferralCode.code == normalise(typed), User.active, User.confirmed_at.is_not(None))
    )
    return db.session.scalar(query)

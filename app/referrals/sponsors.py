"""Fixing a new user's sponsor. It is stored at once, so it outlives the browser that signed up."""

from flask import g, session
from flask_security import RegisterFormV2
from sqlalchemy import select
from wtforms import StringField, ValidationError

from app.accounts.users import find_user
from app.core.database import db
from app.core.errors import Refusal
from app.core.settings import settings
from app.referrals import codes
from app.referrals.models import Referral

SESSION_CODE = "referral_code"


class SignUpForm(RegisterFormV2):  # type: ignore[misc]
    referral_code = StringField()

    def validate_referral_code(self, field: StringField) -> None:
        """A sponsor cannot be added later, so a mistake stops the account from being made."""
        typed = str(field.data or "").strip()
        g.sponsor_id = codes.owner_of(typed or session.get(SESSION_CODE, ""))
        if typed and g.sponsor_id is None:
            raise ValidationError("We do not know that code. Check it, or leave it empty.")


def attach_from_form(user_id: int) -> None:
    session.pop(SESSION_CODE, None)
    if sponsor_id := g.pop("sponsor_id", None):
        attach(user_id, sponsor_id)


def attach(referee_id: int, sponsor_id: int) -> Referral:
    """Give a user who has just signed up a sponsor, on today's terms. The caller commits."""
    terms = settings()
    referral = Referral(
        sponsor_id=sponsor_id,
        referee_id=referee_id,
        sponsor_percent=terms.sponsor_percent,
        referee_percent=terms.referee_percent,
        first_check_days=terms.referral_first_check_days,
        give_up_days=terms.referral_give_up_days,
    )
    db.session.add(referral)
    db.session.flush()
    return referral


def sponsor_by_email(email: str) -> int:
    user = find_user(email)
    if not (user and user.active and user.confirmed_at):
        raise Refusal("no_such_sponsor", f"{email} has no account that can be a sponsor.", 404)
    return user.id


def referral_of(referee_id: int) -> Referral | None:
    return db.session.scalar(select(Referral).where(Referral.referee_id == referee_id))

from sqlalchemy import String, cast, select, update

from app.admin import second_factor
from app.admin.models import REFERRAL_SUBJECT, Action
from app.core.database import db
from app.referrals import personal_data as referrals


def export(user_id: int) -> dict[str, object]:
    about = select(Action).where(Action.user_id == user_id).order_by(Action.id)
    return {
        "actionsByOperators": [
            {"action": action.name, "reason": _own_reason(action), "date": action.taken_at}
            for action in db.session.scalars(about)
        ]
    }


def erase(user_id: int) -> None:
    """What was done stays in the log. The reasons go, because they may name the user."""
    second_factor.reset(user_id)
    theirs = referrals.ids_of(user_id).subquery()
    their_referrals = select(REFERRAL_SUBJECT + cast(theirs.c.id, String))
    about = (Action.user_id == user_id) | Action.subject.in_(their_referrals)
    db.session.execute(update(Action).where(about).values(reason="Erased with the account"))


def _own_reason(action: Action) -> str | None:
    """Why a referral was decided may be the other side's business, such as their refund."""
    return None if action.subject.startswith(REFERRAL_SUBJECT) else action.reason

from sqlalchemy import select, update

from app.admin import second_factor
from app.admin.models import Action
from app.core.database import db


def export(user_id: int) -> dict[str, object]:
    about = select(Action).where(Action.user_id == user_id).order_by(Action.id)
    return {
        "actionsByOperators": [
            {"action": action.name, "reason": action.reason, "date": action.taken_at}
            for action in db.session.scalars(about)
        ]
    }


def erase(user_id: int) -> None:
    """What was done stays in the log. The reasons go, because they may name the user."""
    second_factor.reset(user_id)
    about = update(Action).where(Action.user_id == user_id)
    db.session.execute(about.values(reason="Erased with the account"))

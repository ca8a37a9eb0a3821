"""Everything that we hold on someone, gathered or erased through each feature's `personal_data`."""

from importlib import import_module
from pathlib import Path
from types import ModuleType

from sqlalchemy import select

from app.accounts import users
from app.core import clock
from app.core.database import db, lock
from app.core.models import Mail

APP = Path(__file__).parent.parent


def features() -> dict[str, ModuleType]:
    """Found and not listed, so that a new feature cannot be left out of a deletion."""
    names = sorted(path.parent.name for path in APP.glob("*/personal_data.py"))
    return {name: import_module(f"app.{name}.personal_data") for name in names}


def export(user_id: int) -> dict[str, object]:
    mail = select(Mail).where(Mail.user_id == user_id).order_by(Mail.id)
    return {
        "exportedAt": clock.now(),
        "account": users.export(user_id),
        "mail": [
            {"to": message.recipient, "subject": message.subject, "date": message.created_at}
            for message in db.session.scalars(mail)
        ],
        **{name: feature.export(user_id) for name, feature in features().items()},
    }


def erase(user_id: int) -> None:
    """All of it goes in one transaction, or none does."""
    lock("user", user_id)
    for feature in features().values():
        feature.erase(user_id)
    users.erase(user_id)
    db.session.commit()

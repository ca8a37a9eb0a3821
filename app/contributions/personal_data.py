from sqlalchemy import delete, select, update

from app.billing.currency import currency_of
from app.contributions.models import Contribution, Earning, LabelKey, LeftOut, was_paid
from app.contributions.months import months, points
from app.contributions.rewards import lock_rewards
from app.core.database import db, lock


def export(user_id: int) -> dict[str, object]:
    theirs, currency = months(user_id), currency_of(user_id)
    saved = (
        select(Contribution).where(Contribution.user_id == user_id).order_by(Contribution.saved_at)
    )
    return {
        "months": [month.as_json(currency) for month in (theirs.current, *theirs.history)],
        "points": points(user_id),
        "saved": [
            {**contribution.as_json(), "savedAt": contribution.saved_at}
            for contribution in db.session.scalars(saved)
        ],
    }


def erase(user_id: int) -> None:
    """Cut every link from the user to a product. The caller commits.

    Settled months name no product, and stay beside their ledger entries.
    """
    lock("user", user_id)
    lock_rewards()
    db.session.execute(delete(Earning).where(Earning.user_id == user_id, ~was_paid()))
    db.session.execute(update(Earning).where(Earning.user_id == user_id).values(user_id=None))
    for model in (Contribution, LabelKey, LeftOut):
        db.session.execute(delete(model).where(model.user_id == user_id))

"""What our copy of Stripe says about a user. Nothing here calls Stripe."""

from sqlalchemy import bindparam, select

from app.billing.models import RUNNING, Invoice, Subscription
from app.core import clock
from app.core.database import db
from app.core.prepared import Prepared

# Every scan by someone who has ever subscribed asks this.
_TERMS = Prepared(
    select(Subscription.status, Subscription.ends_at).where(Subscription.user_id == bindparam("id"))
)


def is_premium(user_id: int) -> bool:
    return any(
        status in RUNNING and (ends_at is None or ends_at > clock.now())
        for status, ends_at in _TERMS.rows(id=user_id)
    )


def subscriptions(user_id: int) -> list[Subscription]:
    """Oldest first."""
    query = select(Subscription).where(Subscription.user_id == user_id)
    return list(db.session.scalars(query.order_by(Subscription.created_at)))


def current_subscription(user_id: int) -> Subscription | None:
    return next((found for found in subscriptions(user_id) if not found.ended), None)


def invoices(user_id: int) -> list[Invoice]:
    """Oldest first."""
    query = select(Invoice).where(Invoice.user_id == user_id).order_by(Invoice.id)
    return list(db.session.scalars(query))

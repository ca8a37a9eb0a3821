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
_SUBSCRIPTIONS = (
    select(Subscription)
    .where(Subscription.user_id == bindparam("id"))
    .order_by(Subscription.created_at)
)
_INVOICES = select(Invoice).where(Invoice.user_id == bindparam("id")).order_by(Invoice.id)


def is_premium(user_id: int) -> bool:
    return any(
        status in RUNNING and (ends_at is None or ends_at > clock.now())
        for status, ends_at in _TERMS.rows(id=user_id)
    )


def subscriptions(user_id: int) -> list[Subscription]:
    """Oldest first."""
    return list(db.session.scalars(_SUBSCRIPTIONS, {"id": user_id}))


def current_subscription(user_id: int) -> Subscription | None:
    return next((found for found in subscriptions(user_id) if not found.ended), None)


def invoices(user_id: int) -> list[Invoice]:
    """Oldest first."""
    return list(db.session.scalars(_INVOICES, {"id": user_id}))

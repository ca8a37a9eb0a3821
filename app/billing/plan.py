"""What our copy of Stripe says about a user. Nothing here calls Stripe."""

from sqlalchemy import exists, select

from app.billing.models import RUNNING, Invoice, Subscription
from app.core import clock
from app.core.database import db


def is_premium(user_id: int) -> bool:
    not_over = Subscription.ends_at.is_(None) | (Subscription.ends_at > clock.now())
    running = exists().where(
        Subscription.user_id == user_id, Subscription.status.in_(RUNNING), not_over
    )
    return bool(db.session.scalar(select(running)))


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

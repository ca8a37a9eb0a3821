from sqlalchemy import update

from app.billing import payments, plan
from app.billing.claims import mark_due
from app.billing.models import Customer
from app.core.database import db


def export(user_id: int) -> dict[str, object]:
    return {
        "subscriptions": [
            {
                "status": subscription.status,
                "currency": subscription.currency,
                "startedAt": subscription.created_at,
                "periodEnd": subscription.period_end,
                "endsAt": subscription.ends_at,
            }
            for subscription in plan.subscriptions(user_id)
        ],
        "invoices": [
            {"date": i.created_at, "status": i.status, "currency": i.currency, "total": i.total}
            for i in plan.invoices(user_id)
        ],
        "payments": [
            {
                "date": payment.paid_at,
                "amount": payment.amount,
                "refunded": payment.refunded,
                "disputed": payment.disputed,
                "methodHash": payment.method_hash,
            }
            for payment in payments.history(user_id)
        ],
    }


def erase(user_id: int) -> None:
    """The apply pass cancels a deleted user's subscription, and retries until Stripe agrees."""
    theirs = Customer.user_id == user_id
    db.session.execute(update(Customer).where(theirs, Customer.email.is_not(None)).values(email=""))
    mark_due(theirs)

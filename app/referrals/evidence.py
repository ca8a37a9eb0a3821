"""Gathers what the checks need: first from Stripe, with nothing locked, then from our records."""

from collections.abc import Collection
from dataclasses import dataclass

import stripe
from sqlalchemy import func, select

from app.accounts.users import get_user
from app.billing import claims, mirror, payments, plan
from app.billing.models import Customer, Invoice, Payment
from app.core.database import db
from app.referrals.checks import Evidence
from app.referrals.models import Referral


@dataclass(frozen=True)
class Methods:
    """Every card and bank account that each side has paid with, or has saved now."""

    referee: frozenset[str]
    sponsor: frozenset[str]


def read_stripe(referral: Referral) -> Methods:
    """Bring our copy of both users level with Stripe: a webhook may never have come."""
    return Methods(_read_user(referral.referee_id), _read_user(referral.sponsor_id))


def gather(referral: Referral, methods: Methods) -> Evidence:
    referee, sponsor = get_user(referral.referee_id), get_user(referral.sponsor_id)
    subscription = plan.current_subscription(referee.id)
    paid = [p for p in payments.history(referee.id) if p.invoice_id == referral.invoice_id]
    return Evidence(
        referee_has_account=referee.confirmed_at is not None and referee.deleted_at is None,
        sponsor_has_account=sponsor.active,
        subscription_status=subscription.status if subscription else None,
        cancellation_scheduled=bool(subscription and subscription.ends_at),
        credited=db.session.get_one(Invoice, referral.invoice_id).credited > 0,
        refunded=any(payment.refunded for payment in paid),
        disputed=any(payment.disputed for payment in paid),
        paid_with=frozenset(payment.method_hash for payment in paid),
        referee_methods=methods.referee,
        sponsor_methods=methods.sponsor,
        used_methods=_already_used(methods.referee),
        sponsor_validations=_validations(sponsor.id),
    )


def _read_user(user_id: int) -> frozenset[str]:
    saved: set[str] = set()
    if db.session.scalar(select(Customer.stripe_id).where(Customer.user_id == user_id)):
        with claims.holding(user_id) as claim:
            mirror.refresh(claim, with_invoices=True)
        saved = _saved_methods(user_id)
        # Hashing the very first method stores the key, and that write must not stay open.
        db.session.commit()
    history = (payment.method_hash for payment in payments.history(user_id))
    return frozenset(filter(None, (*saved, *history)))


def _saved_methods(user_id: int) -> set[str]:
    try:
        return payments.current_method_hashes(user_id)
    except stripe.InvalidRequestError as refusal:
        # A customer who was deleted in the dashboard has none, and still has a history.
        if refusal.code != "resource_missing":
            raise
        return set()


def _already_used(methods: Collection[str]) -> frozenset[str]:
    query = (
        select(Payment.method_hash)
        .join(Referral, Referral.invoice_id == Payment.invoice_id)
        .where(Payment.method_hash.in_(methods), Referral.validated_at.is_not(None))
    )
    return frozenset(filter(None, db.session.scalars(query)))


def _validations(sponsor_id: int) -> int:
    """One that was refused afterwards still counts: refusing must not widen the allowance."""
    query = select(func.count(Referral.validated_at)).where(Referral.sponsor_id == sponsor_id)
    return db.session.execute(query).scalar_one()

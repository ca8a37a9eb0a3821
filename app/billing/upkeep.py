"""What we change at Stripe so that it agrees with our terms."""

import stripe

from app.accounts.users import get_user
from app.billing import customers, mirror, plan
from app.billing.claims import Claim
from app.billing.client import client
from app.billing.models import UNPAID, Invoice, Subscription


def tidy(claim: Claim) -> bool:
    """Cancel and void what should be, given a fresh copy. Returns whether anything changed."""
    cancelled = _cancel_subscriptions(claim)
    if cancelled:
        mirror.refresh(claim, with_invoices=True)
    voided = _void_invoices(claim)
    if voided:
        mirror.refresh(claim, with_invoices=True)
    customers.tell_stripe_the_address(claim)
    return cancelled or voided


def unpaid_after_the_end(
    subscriptions: list[Subscription], invoices: list[Invoice]
) -> list[Invoice]:
    ended = {subscription.id for subscription in subscriptions if subscription.ended}
    return [i for i in invoices if i.status in UNPAID and i.subscription_id in ended]


def _cancel_subscriptions(claim: Claim) -> bool:
    deleted = get_user(claim.user_id).deleted_at is not None
    # A failed bank debit voids the first invoice and leaves the subscription running, unpaid.
    never_paid = {
        invoice.subscription_id
        for invoice in plan.invoices(claim.user_id)
        if invoice.reason == "subscription_create" and invoice.status == "void"
    }
    doomed = [
        subscription.id
        for subscription in plan.subscriptions(claim.user_id)
        if not subscription.ended and (deleted or subscription.id in never_paid)
    ]
    for subscription_id in doomed:
        client().v1.subscriptions.cancel(subscription_id)
    return bool(doomed)


def _void_invoices(claim: Claim) -> bool:
    user_id, voided = claim.user_id, False
    for invoice in unpaid_after_the_end(plan.subscriptions(user_id), plan.invoices(user_id)):
        try:
            client().v1.invoices.void_invoice(invoice.stripe_id)
        except stripe.InvalidRequestError:
            # It was just paid, or a debit is on its way. Either ends in an event.
            continue
        voided = True
    return voided

"""Writes back the redemptions that Stripe shows and a restored database lacks."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from app.billing import coupons
from app.billing.claims import Claim
from app.billing.models import Subscription
from app.rewards import decisions, ledger
from app.rewards.decisions import FINALISED, Adopt, Close, Confirm, Spend, Terms, terms_for
from app.rewards.models import State
from app.rewards.position import Position, position_of
from app.rewards.reconcile import Reconciliation
from app.rewards.redemptions import close, open_redemption

# A month has one redemption, which takes a few steps, and one more for each reward earned again.
MAX_STEPS = 1000

# Grants the user one reward that Stripe names and the ledger lacks, if there is one to grant.
EarnAgain = Callable[[], bool]


class Lost(NamedTuple):
    coupon: int
    discount_id: str
    subscription: Subscription
    after_invoice: int | None


def write_back(claim: Claim, earn_again: EarnAgain) -> Counter[str]:
    """Take the apply pass's own steps, but none that puts a coupon on or takes one off."""
    visit = Reconciliation(claim, coupons.ensure_coupon)
    visit.read_stripe(with_invoices=True)
    for _ in range(MAX_STEPS):
        position = position_of(claim.user_id)
        step = decisions.next_step(position)
        if isinstance(step, Close | Spend | Confirm | Adopt):
            visit.take(step, position)
        elif not (lost := next(_lost(position), None)):
            return visit.outcomes
        elif position.live:
            # A user has one live redemption. If its coupon is still there, it is adopted again.
            close(claim, position.live, State.GONE)
        else:
            visit.outcomes += _pay_for(lost, claim, position, earn_again)
    raise RuntimeError(f"The lost redemptions of user {claim.user_id} never come to an end")


def _pay_for(lost: Lost, claim: Claim, position: Position, earn_again: EarnAgain) -> Counter[str]:
    """One step: put into the bank what the discount needs, or with that there, redeem it."""
    subscription = lost.subscription
    terms = terms_for(position.free, subscription.amount, subscription.currency)
    if terms.coupon != lost.coupon:
        terms = Terms(lost.coupon, lost.coupon)
    short = terms.percent - position.free
    if short <= 0:
        open_redemption(
            claim,
            position,
            terms,
            subscription_id=subscription.id,
            after_invoice=lost.after_invoice,
            state=State.ATTACHED,
        )
        return Counter({"redemptions written back": 1})
    # Under its own origin, a reward cannot be granted a second time when its turn comes again.
    if earn_again():
        outcome = Counter({"rewards earned again": 1})
    else:
        ledger.grant(claim.user_id, f"restored:{lost.discount_id}", short)
        outcome = Counter({"percent made good": short})
    claim.commit()
    return outcome


def _lost(position: Position) -> Iterator[Lost]:
    """Reward discounts that no redemption explains: those billed, and then those that wait."""
    subscriptions = {subscription.id: subscription for subscription in position.subscriptions}
    explained = position.explained
    for invoice in position.invoices:
        if invoice.status in FINALISED and invoice.id not in explained and invoice.subscription_id:
            for discount in invoice.discounts:
                if discount["amount"] and (coupon := position.coupon_of(discount)):
                    subscription = subscriptions[invoice.subscription_id]
                    yield Lost(coupon, discount["id"], subscription, invoice.id - 1)
    current = position.subscription
    if current and current.monthly and not position.live:
        for discount in position.waiting(current):
            if coupon := position.coupon_of(discount):
                yield Lost(coupon, discount["id"], current, None)

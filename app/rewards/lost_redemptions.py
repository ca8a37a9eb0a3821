"""Writes back the redemptions that Stripe shows and a restored database lacks."""

from collections import Counter
from collections.abc import Iterator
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

# A month has one redemption, which takes a few steps.
MAX_STEPS = 300


class Lost(NamedTuple):
    coupon: int
    discount_id: str
    subscription: Subscription
    after_invoice: int | None


class LostRedemptions(Reconciliation):
    """Takes the apply pass's own steps, but none that puts a coupon on or takes one off."""

    def __init__(self, claim: Claim) -> None:
        super().__init__(claim, coupons.ensure_coupon)

    def run(self) -> Counter[str]:
        self.read_stripe(with_invoices=True)
        for _ in range(MAX_STEPS):
            position = position_of(self.claim.user_id)
            step = decisions.next_step(position)
            if isinstance(step, Close | Spend | Confirm | Adopt):
                self.take(step, position)
            elif not (lost := next(_lost(position), None)):
                return self.outcomes
            elif position.live:
                # A user has one live redemption. If its coupon is still there, it is adopted again.
                close(self.claim, position.live, State.GONE)
            else:
                self._write_back(lost, position)
        raise RuntimeError(f"The rewards of user {self.claim.user_id} do not settle down")

    def _write_back(self, lost: Lost, position: Position) -> None:
        subscription = lost.subscription
        terms = terms_for(position.free, subscription.amount, subscription.currency)
        if terms.coupon != lost.coupon:
            terms = Terms(lost.coupon, lost.coupon)
        if (short := terms.percent - position.free) > 0:
            # They earned it after the backup, by products or a referral that we no longer have.
            ledger.grant(self.claim.user_id, f"restored:{lost.discount_id}", short)
            self.outcomes["percent made good"] += short
        open_redemption(
            self.claim,
            position_of(self.claim.user_id),
            terms,
            subscription_id=subscription.id,
            after_invoice=lost.after_invoice,
            state=State.ATTACHED,
        )
        self.outcomes["redemptions written back"] += 1


def _lost(position: Position) -> Iterator[Lost]:
    """Reward discounts that no redemption explains: those billed, and then those that wait."""
    subscriptions = {subscription.id: subscription for subscription in position.subscriptions}
    explained = {redemption.invoice_id for redemption in position.redemptions}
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

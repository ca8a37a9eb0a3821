"""Takes one user's rewards to Stripe and back, a step at a time, until nothing is left to do."""

from collections import Counter
from collections.abc import Callable
from datetime import datetime

from app.billing import checkouts, coupons, discounts, mirror, upkeep
from app.billing.claims import Claim
from app.billing.client import id_of
from app.billing.models import Invoice, Subscription
from app.core import clock
from app.rewards import decisions
from app.rewards.decisions import (
    Adopt,
    Attach,
    Close,
    Confirm,
    Detach,
    Expire,
    Spend,
    Step,
    Strip,
    Terms,
)
from app.rewards.models import State
from app.rewards.position import Position, position_of
from app.rewards.redemptions import close, live_redemption, open_redemption, stamp_of

# A real history needs a handful. More means that Stripe is not keeping what we write.
MAX_STEPS = 30


class Reconciliation:
    def __init__(self, claim: Claim, ensure_coupon: Callable[[int], None]) -> None:
        self.claim = claim
        self.ensure_coupon = ensure_coupon
        self.outcomes: Counter[str] = Counter()
        self.invoices_are_fresh = False
        self.next_look: datetime | None = None

    def run(self) -> Counter[str]:
        self.read_stripe()
        for _ in range(MAX_STEPS):
            position = position_of(self.claim.user_id)
            step = decisions.next_step(position)
            if step is None:
                self.next_look = decisions.next_look(position, clock.now())
                return self.outcomes
            # Giving rewards back on an old list of invoices is how one would be spent twice.
            if not self.invoices_are_fresh and not isinstance(step, Attach | Confirm):
                mirror.refresh_invoices(self.claim)
                self.invoices_are_fresh = True
            else:
                self.take(step, position)
        raise RuntimeError(f"The rewards of user {self.claim.user_id} do not settle down")

    def read_stripe(self, *, with_invoices: bool = False) -> None:
        """In the order in which a discount travels: checkout, subscription, invoice."""
        self._follow_checkout()
        self.invoices_are_fresh = mirror.refresh(self.claim, with_invoices=with_invoices)
        self.invoices_are_fresh |= upkeep.tidy(self.claim)

    def _follow_checkout(self) -> None:
        live = live_redemption(self.claim.user_id)
        if not (live and live.awaits_checkout):
            return
        if live.checkout_session_id is None:
            # Nobody was given its address, so nobody can have paid.
            checkouts.expire_open(self.claim)
            close(self.claim, live, State.NO_TRACE)
            return
        session = checkouts.retrieve(live.checkout_session_id)
        if session["status"] == "expired":
            close(self.claim, live, State.GONE)
            self.outcomes["checkout expired"] += 1
        elif session["status"] == "complete":
            live.subscription_id = id_of(session["subscription"])
            self.claim.commit()

    def take(self, step: Step, position: Position) -> None:
        match step:
            case Attach(subscription, terms):
                self._attach(position, subscription, terms)
                self.outcomes["attached"] += 1
            case Confirm(redemption, discount_id):
                redemption.state, redemption.discount_id = State.ATTACHED, discount_id
                self.claim.commit()
            case Spend(redemption, invoice, discount_id):
                redemption.invoice_id, redemption.discount_id = invoice.id, discount_id
                close(self.claim, redemption, State.SPENT)
                self.outcomes["spent"] += 1
            case Close(redemption, state):
                if redemption.percent:
                    self.outcomes["returned"] += 1
                close(self.claim, redemption, state)
            case Adopt(earlier):
                open_redemption(
                    self.claim,
                    position,
                    Terms(earlier.percent, earlier.coupon),
                    subscription_id=earlier.subscription_id,
                    after_invoice=earlier.after_invoice,
                    state=State.ATTACHED,
                )
                self.outcomes["adopted"] += 1
            case Detach(subscription):
                self._detach(position, subscription)
                self.read_stripe(with_invoices=True)
                self.outcomes["detached"] += 1
            case Strip(draft):
                self._strip(position, draft)
                self.read_stripe(with_invoices=True)
                self.outcomes["detached"] += 1
            case Expire(checkout_session_id):
                checkouts.expire(checkout_session_id)
                self.read_stripe()

    def _attach(self, position: Position, subscription: Subscription, terms: Terms) -> None:
        self.ensure_coupon(terms.coupon)
        keep = [discount["id"] for discount in position.others(subscription)]
        redemption = open_redemption(self.claim, position, terms, subscription_id=subscription.id)
        self.invoices_are_fresh = False
        discounts.attach(
            self.claim,
            subscription.id,
            keep=keep,
            coupon_id=coupons.coupon_id(terms.coupon),
            stamp=stamp_of(redemption, position, terms),
            key=redemption.key,
        )

    def _detach(self, position: Position, subscription: Subscription) -> None:
        for draft in position.drafts(subscription):
            if position.ours(draft):
                self._strip(position, draft)
        ours = position.ours(subscription)
        if ours and not subscription.ended:
            keep = [d["id"] for d in position.others(subscription) if not d.get("inherited")]
            self.claim.commit()
            discounts.keep_on_subscription(subscription.id, keep)
            if any(discount.get("inherited") for discount in ours):
                discounts.take_from_customer(self.claim)

    def _strip(self, position: Position, draft: Invoice) -> None:
        keep = [discount["id"] for discount in position.others(draft)]
        self.claim.commit()
        discounts.keep_on_draft(draft.stripe_id, keep)

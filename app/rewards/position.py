"""One user's rewards beside our copy of their billing: all that a decision needs to know."""

from dataclasses import dataclass

from sqlalchemy import select

from app.accounts.users import get_user
from app.billing import coupons, plan
from app.billing.models import Discount, Invoice, Subscription
from app.billing.prices import percent_of
from app.core.database import db
from app.rewards import ledger
from app.rewards.ledger import Standing
from app.rewards.models import LIVE, Redemption


@dataclass(frozen=True)
class Position:
    """Every list is oldest first."""

    rewards: list[Standing]
    redemptions: list[Redemption]
    subscriptions: list[Subscription]
    invoices: list[Invoice]
    deleted: bool = False

    @property
    def live(self) -> Redemption | None:
        return next((r for r in self.redemptions if r.state in LIVE), None)

    @property
    def free(self) -> int:
        return sum(reward.free for reward in self.rewards)

    @property
    def holds_withdrawn_reward(self) -> bool:
        return any(r.withdrawn and (r.on_the_way or r.reserved) for r in self.rewards)

    @property
    def subscription(self) -> Subscription | None:
        return next((found for found in self.subscriptions if not found.ended), None)

    @property
    def explained(self) -> set[int | None]:
        """The ids of the invoices that a redemption accounts for."""
        return {redemption.invoice_id for redemption in self.redemptions}

    def drafts(self, subscription: Subscription) -> list[Invoice]:
        return [
            invoice
            for invoice in self.invoices
            if invoice.status == "draft" and invoice.subscription_id == subscription.id
        ]

    def latest_invoice(self, subscription: Subscription) -> Invoice | None:
        own = (i for i in reversed(self.invoices) if i.subscription_id == subscription.id)
        return next(own, None)

    def next_draft(self, subscription: Subscription) -> Invoice | None:
        """The bill that is about to go out. An older draft is held, and may never be sent."""
        latest = self.latest_invoice(subscription)
        return latest if latest and latest.status == "draft" else None

    def coupon_of(self, discount: Discount) -> int | None:
        """The percent of the reward coupon behind a discount, or None if it is someone else's."""
        if discount["coupon"] is not None:
            return coupons.percent_in(discount["coupon"])
        # A discount outlives its coupon, and may then no longer name it.
        return next((r.coupon for r in self.redemptions if r.discount_id == discount["id"]), None)

    def ours(self, holder: Subscription | Invoice) -> list[Discount]:
        return [discount for discount in holder.discounts if self.coupon_of(discount)]

    def others(self, holder: Subscription | Invoice) -> list[Discount]:
        return [discount for discount in holder.discounts if not self.coupon_of(discount)]

    def nameless(self, holder: Subscription | Invoice) -> list[Discount]:
        """Those that name no coupon, and that no redemption has claimed."""
        return [discount for discount in self.others(holder) if discount["coupon"] is None]

    def waiting(self, subscription: Subscription) -> list[Discount]:
        """Our discounts that a bill may yet take: on a subscription, or on a draft of its."""
        holders: list[Subscription | Invoice] = [] if subscription.ended else [subscription]
        return [d for holder in (*holders, *self.drafts(subscription)) for d in self.ours(holder)]

    def before_rewards(self, subscription: Subscription) -> int:
        """The next bill, after the discounts that are not ours."""
        return subscription.amount - sum(other["amount"] for other in self.others(subscription))

    def after_discounts(self, subscription: Subscription) -> int:
        """The next bill, after every discount that the subscription has, in Stripe's order."""
        amount = subscription.amount
        for discount in subscription.discounts:
            coupon = self.coupon_of(discount)
            amount -= percent_of(amount, coupon) if coupon else min(amount, discount["amount"])
        return amount


def position_of(user_id: int) -> Position:
    redemptions = select(Redemption).where(Redemption.user_id == user_id).order_by(Redemption.id)
    return Position(
        rewards=ledger.standings(user_id),
        redemptions=list(db.session.scalars(redemptions)),
        subscriptions=plan.subscriptions(user_id),
        invoices=plan.invoices(user_id),
        deleted=get_user(user_id).deleted_at is not None,
    )

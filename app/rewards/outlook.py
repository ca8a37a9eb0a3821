"""What a user's coming bills will be, from our own records. Pages and e-mails speak from it."""

from dataclasses import dataclass
from datetime import datetime

from dateutil.relativedelta import relativedelta

from app.billing.models import UNPAID, Invoice, Subscription
from app.billing.prices import percent_of, price
from app.rewards.decisions import terms_for
from app.rewards.ledger import Standing
from app.rewards.position import Position, position_of


@dataclass(frozen=True)
class Bill:
    date: datetime
    amount: int
    currency: str
    # How much of the user's rewards it uses.
    percent: int


@dataclass(frozen=True)
class Outlook:
    rewards: list[Standing]
    subscription: Subscription | None
    # The coming bills, as far as the first that the rewards do not fill. Empty if none is coming.
    bills: list[Bill]
    # An invoice whose payment has failed.
    overdue: Invoice | None
    has_invoices: bool

    @property
    def banked(self) -> int:
        return sum(reward.banked for reward in self.rewards)

    @property
    def owed(self) -> int:
        """Banked or on its way."""
        return sum(reward.unspent - reward.withdrawn for reward in self.rewards)

    @property
    def next_bill(self) -> Bill | None:
        return self.bills[0] if self.bills else None

    def first_bill(self, currency: str) -> int:
        """What checkout would charge now."""
        amount = price(currency)
        return amount - percent_of(amount, terms_for(self.owed, amount, currency).coupon)

    def bill_date_for(self, origin: str) -> datetime | None:
        """The bill that a granted reward starts to come off. None while no bill is coming."""
        ahead = 0
        queue = sorted(self.rewards, key=lambda reward: not reward.on_the_way)
        for reward in queue:
            if reward.origin == origin:
                break
            ahead += reward.unspent - reward.withdrawn
        for bill in self.bills:
            ahead -= bill.percent
            if ahead < 0:
                return bill.date
        return None

    def bill_date_if_granted(self, moment: datetime) -> datetime | None:
        """The bill that a reward granted at `moment` would come off. None while none is coming.

        A bill's coupon goes on as soon as the one before it is paid for, and never changes.
        """
        if not self.bills:
            return None
        taken = sum(1 for bill in self.bills if bill.percent)
        months = 0
        while True:
            date = self.bills[0].date + relativedelta(months=months)
            open_until = date - relativedelta(months=1) if months < taken else date
            has_room = months >= taken or (months > 0 and self.bills[months].percent < 100)
            if has_room and moment < open_until:
                return date
            months += 1


def outlook(user_id: int) -> Outlook:
    position = position_of(user_id)
    subscription = position.subscription
    failing = subscription and subscription.status in ("past_due", "unpaid", "incomplete")
    unpaid = (invoice for invoice in reversed(position.invoices) if invoice.status in UNPAID)
    return Outlook(
        rewards=position.rewards,
        subscription=subscription,
        bills=_coming_bills(position, subscription) if subscription and subscription.renews else [],
        overdue=next(unpaid, None) if failing else None,
        has_invoices=bool(position.invoices),
    )


def _coming_bills(position: Position, subscription: Subscription) -> list[Bill]:
    amount, currency = position.before_rewards(subscription), subscription.currency
    banked = sum(reward.banked for reward in position.rewards)
    attached = sum(reward.on_the_way for reward in position.rewards)
    bills = []
    for draft in position.drafts(subscription):
        used, attached = (attached, 0) if position.ours(draft) else (0, attached)
        bills.append(Bill(draft.created_at, draft.total, currency, used))
    months = 0
    while not months or bills[-1].percent:
        terms = terms_for(attached or banked, amount, currency)
        banked, attached = (banked if attached else banked - terms.percent), 0
        date = subscription.period_end + relativedelta(months=months)
        bills.append(Bill(date, amount - percent_of(amount, terms.coupon), currency, terms.percent))
        months += 1
    return bills

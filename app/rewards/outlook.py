"""What a user's coming bills will be, from our own records. Pages and e-mails speak from it."""

from dataclasses import dataclass
from datetime import datetime
from itertools import count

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
    # Whether a banked reward will go on those bills: not if they are ending, or free anyway.
    takes_rewards: bool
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
        if not (self.subscription and self.takes_rewards):
            return None
        taken = {bill.date: bill.percent for bill in self.bills}
        months = 0
        while True:
            date = _renewal(self.subscription, months)
            percent = taken.get(date, 0)
            open_until = _renewal(self.subscription, months - 1) if percent else date
            if percent < 100 and moment < open_until:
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
        bills=_coming_bills(position, subscription) if subscription else [],
        takes_rewards=subscription is not None and _takes_rewards(position, subscription),
        overdue=next(unpaid, None) if failing else None,
        has_invoices=bool(position.invoices),
    )


def _coming_bills(position: Position, subscription: Subscription) -> list[Bill]:
    if not subscription.bills_again:
        return []
    amount, currency = position.before_rewards(subscription), subscription.currency
    takes_rewards = _takes_rewards(position, subscription)
    banked = sum(reward.banked for reward in position.rewards) if takes_rewards else 0
    attached = sum(reward.on_the_way for reward in position.rewards) if amount else 0
    bills = []
    if draft := position.next_draft(subscription):
        used, attached = (attached, 0) if position.ours(draft) else (0, attached)
        bills.append(Bill(draft.created_at, draft.total, currency, used))
    for months in count():
        terms = terms_for(attached or banked, amount, currency)
        total = amount - percent_of(amount, terms.coupon)
        if attached and position.ours(subscription):
            total = position.after_discounts(subscription)
        bills.append(Bill(_renewal(subscription, months), total, currency, terms.percent))
        if not (takes_rewards and terms.percent):
            break
        banked, attached = (banked if attached else banked - terms.percent), 0
    return bills


def _takes_rewards(position: Position, subscription: Subscription) -> bool:
    return subscription.renews and position.before_rewards(subscription) > 0


def _renewal(subscription: Subscription, months_after_next: int) -> datetime:
    """One that began on the 31st goes back to the 31st after a short month."""
    upcoming, day = subscription.period_end, subscription.created_at.day
    if upcoming + relativedelta(day=day) != upcoming:
        day = upcoming.day
    return upcoming + relativedelta(months=months_after_next, day=day)

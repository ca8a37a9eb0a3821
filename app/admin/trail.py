"""One user's rewards from origin to invoice: the answer to "where is my reward?"."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import func, select

from app.accounts.models import User
from app.accounts.users import find_user
from app.billing import plan
from app.billing.models import Customer, Invoice
from app.contributions import months, settlement
from app.contributions.earning import Reason
from app.contributions.models import Contribution
from app.contributions.oversight import held_by_reports
from app.core.database import db
from app.core.errors import Refusal
from app.core.pauses import is_paused
from app.referrals import oversight, validation
from app.referrals.oversight import Case
from app.referrals.vouchers import Held
from app.rewards import apply
from app.rewards.models import Allocation, Redemption
from app.rewards.outlook import Outlook, outlook

JOBS = (settlement.JOB, validation.JOB, apply.JOB)


@dataclass(frozen=True)
class Leg:
    """One try at taking part of a reward to an invoice."""

    percent: int
    redemption: Redemption
    invoice: Invoice | None


@dataclass(frozen=True)
class Trail:
    user: User
    customer: Customer | None
    outlook: Outlook
    months: months.Months
    # How many of their saved reads earned nothing, for each cause. No product is named.
    unearned: dict[Reason, int]
    held_by_reports: int
    # By ledger entry.
    legs: dict[int, list[Leg]]
    invoices: list[Invoice]
    referrals: list[Case]
    vouchers: list[Held]
    paused_jobs: list[str]

    @property
    def unsettled(self) -> int:
        every = (self.months.current, *self.months.history)
        return sum(month.percent for month in every if month.status == months.PROVISIONAL)

    @property
    def holdups(self) -> list[str]:
        return list(self._holdups())

    def _holdups(self) -> Iterator[str]:
        subscription = self.outlook.subscription
        if self.user.deleted_at:
            yield "This account is deleted."
        elif not self.user.active:
            yield "Suspended: their products and the friends whom they referred earn nothing."
        elif not self.user.confirmed_at:
            yield "Their address is not confirmed. Their products count once it is."
        if self.held_by_reports:
            yield (
                f"Reports have put {self.held_by_reports} of their products out of service. "
                "Each earns only if its reports are dismissed."
            )
        for name in self.paused_jobs:
            yield f"The job {name} is paused."
        if self.customer and self.customer.failures:
            yield f"The last {self.customer.failures} tries at Stripe failed. The logs say why."
        if self.outlook.overdue:
            yield "Their last payment failed."
        if self.outlook.banked and subscription is None:
            yield "They have no subscription. What is banked comes off at checkout."
        elif self.outlook.banked and subscription and not subscription.renews:
            yield "No further bill is coming, so what is banked stays banked."


def trail_of(user: User) -> Trail:
    reasons = select(Contribution.reason, func.count()).where(Contribution.user_id == user.id)
    saved = db.session.execute(reasons.group_by(Contribution.reason))
    return Trail(
        user=user,
        unearned={reason: count for reason, count in saved if not reason.earned},
        held_by_reports=held_by_reports(user.id),
        customer=db.session.get(Customer, user.id),
        outlook=outlook(user.id),
        months=months.months(user.id),
        legs=_legs(user.id),
        invoices=plan.invoices(user.id),
        referrals=oversight.referrals_of(user.id),
        vouchers=oversight.vouchers_of(user.id),
        paused_jobs=[name for name in JOBS if is_paused(name)],
    )


def identify(typed: str) -> User:
    """By e-mail address, by the number that alerts use, or by Stripe's customer id."""
    typed = typed.strip()
    if "@" in typed:
        user = find_user(typed)
    elif typed.isdecimal() and len(typed) < 10:
        user = db.session.get(User, int(typed))
    else:
        user = db.session.scalar(select(User).join(Customer).where(Customer.stripe_id == typed))
    if user is None:
        raise Refusal("no_such_user", "Nobody has that address, number or Stripe customer id.", 404)
    return user


def _legs(user_id: int) -> dict[int, list[Leg]]:
    rows = db.session.execute(
        select(Allocation.entry_id, Allocation.percent, Redemption, Invoice)
        .join_from(Allocation, Redemption)
        .outerjoin(Invoice, Invoice.id == Redemption.invoice_id)
        .where(Redemption.user_id == user_id)
        .order_by(Redemption.id)
    )
    legs = defaultdict(list)
    for entry_id, percent, redemption, invoice in rows:
        legs[entry_id].append(Leg(percent, redemption, invoice))
    return legs

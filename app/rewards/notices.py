"""The e-mail that comes before the first charge after a free month."""

from collections import Counter
from datetime import timedelta

from sqlalchemy import func, select
from sqlalchemy.orm import aliased

from app.accounts.users import notify
from app.billing.models import Invoice, Subscription
from app.core import clock
from app.core.database import db
from app.core.pauses import must_break_off
from app.core.settings import settings
from app.rewards.outlook import outlook

JOB = "warn-of-charges"
BUYS_A_MONTH = ("subscription_create", "subscription_cycle")


def warn_of_charges() -> Counter[str]:
    later = aliased(Invoice)
    this_month = select(func.max(later.id)).where(
        later.subscription_id == Subscription.id, later.reason.in_(BUYS_A_MONTH)
    )
    ending_free_months = (
        select(Subscription.user_id, Invoice.id)
        .join(Invoice, Invoice.subscription_id == Subscription.id)
        .where(
            Subscription.bills_again,
            Subscription.period_end <= clock.now() + timedelta(days=settings().charge_notice_days),
            Invoice.id == this_month.correlate(Subscription).scalar_subquery(),
            Invoice.status == "paid",
            Invoice.total == 0,
        )
    )
    outcomes: Counter[str] = Counter()
    for user_id, invoice_id in db.session.execute(ending_free_months).all():
        if must_break_off(JOB):
            break
        bill = outlook(user_id).next_bill
        if bill and bill.amount:
            notify(user_id, "first_charge", once_key=f"first-charge:{invoice_id}", bill=bill)
            db.session.commit()
        outcomes["warned" if bill and bill.amount else "free again"] += 1
    return outcomes

"""Checks that every percent granted is banked, on its way, spent on one invoice, or withdrawn."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import chain, groupby, islice
from typing import Any

from sqlalchemy import ColumnElement, Row, func, select

from app.billing import coupons
from app.billing.models import Customer, Invoice, Subscription
from app.billing.statement import Line, reward_lines
from app.core import clock
from app.core.database import db
from app.core.settings import settings
from app.rewards.apply import FAILURES_BEFORE_ALERT
from app.rewards.decisions import FINALISED
from app.rewards.ledger import HOLDING, held_percent
from app.rewards.models import Allocation, LedgerEntry, Redemption, State

BATCH = 500


def audit_problems() -> list[str]:
    return [*_ledger_problems(), *_stripe_problems()]


def _ledger_problems() -> Iterator[str]:
    overdrawn = select(LedgerEntry).where(held_percent() > LedgerEntry.percent)
    for entry in db.session.scalars(overdrawn):
        yield f"User {entry.user_id}: more than the {entry.percent}% of {entry.origin} is in use."
    allocated = (
        select(func.coalesce(func.sum(Allocation.percent), 0))
        .join_from(Allocation, LedgerEntry)
        .where(Allocation.redemption_id == Redemption.id, LedgerEntry.user_id == Redemption.user_id)
    )
    unbacked = select(Redemption).where(Redemption.percent != allocated.scalar_subquery())
    for redemption in db.session.scalars(unbacked):
        yield f"User {redemption.user_id}: redemption {redemption.id} does not match its rewards."


def _stripe_problems() -> Iterator[str]:
    lines, held = _unmatched()
    for user_id, customer_ids in _customers_by_user(lines).items():
        shown = [line for customer_id in customer_ids for line in lines.pop(customer_id, [])]
        if any(_disagreements(held[user_id], shown)):
            # Stripe and the ledger both moved while all that was read, so look again, closely.
            fresh = [line for customer_id in customer_ids for line in reward_lines(customer_id)]
            theirs = list(_held(Redemption.user_id == user_id))
            for problem in _disagreements(theirs, fresh, _awaits_the_pass(user_id)):
                yield f"User {user_id}: {problem}"
    for customer_id, strangers in lines.items():
        if any(line.discount["coupon"] for line in strangers):
            yield f"Stripe customer {customer_id} has had a reward coupon, and is no user of ours."


def _unmatched() -> tuple[dict[str, list[Line]], dict[int, list[Row[Any]]]]:
    """Stripe's lines by customer and our redemptions by user, less the pairs that plainly agree.

    Those are nearly every invoice there has ever been, and would not fit in memory.
    """
    lines: dict[str, list[Line]] = defaultdict(list)
    matched: set[int] = set()
    invoices = (list(shown) for _, shown in groupby(reward_lines(), lambda line: line.invoice_id))
    while batch := list(islice(invoices, BATCH)):
        in_batch = Invoice.stripe_id.in_(shown[0].invoice_id for shown in batch)
        spent = {row.invoice: row for row in _held(in_batch, Redemption.state == State.SPENT)}
        for shown in batch:
            if (row := spent.get(shown[0].invoice_id)) and _is_its_one_line(row, shown):
                matched.add(row.id)
            else:
                for line in shown:
                    lines[line.customer_id].append(line)

    # Once a coupon is deleted, only a redemption can say that a discount was ours.
    discounts = (line.discount for line in chain.from_iterable(lines.values()))
    nameless = {discount["id"] for discount in discounts if not discount["coupon"]}
    held: dict[int, list[Row[Any]]] = defaultdict(list)
    for row in _held():
        if row.id not in matched or row.discount_id in nameless:
            held[row.user_id].append(row)
    return lines, held


def _is_its_one_line(spent: Row[Any], shown: list[Line]) -> bool:
    customers = [line.customer_id for line in shown]
    return customers == [spent.customer] and not any(_disagreements([spent], shown))


def _customers_by_user(lines: dict[str, list[Line]]) -> dict[int, list[str]]:
    """A customer who was deleted at Stripe is replaced, and their invoices still stand."""
    current = db.session.execute(select(Customer.user_id, Customer.stripe_id))
    customers = {user_id: [stripe_id] if stripe_id else [] for user_id, stripe_id in current}
    for former in lines.keys() - chain.from_iterable(customers.values()):
        subscription_ids = {line.subscription_id for line in lines[former]}
        owner = select(Subscription.user_id).where(Subscription.id.in_(subscription_ids))
        if user_id := db.session.scalar(owner):
            customers.setdefault(user_id, []).append(former)
    return customers


def _disagreements(held: list[Row[Any]], lines: list[Line], pending: bool = False) -> Iterator[str]:
    """With `pending` news from Stripe, a reward that is about to return is not yet a problem."""
    coupon_of = {row.discount_id: row.coupon for row in held}
    unexplained = [
        (line, coupon)
        for line in lines
        if (
            coupon := coupons.percent_in(line.discount["coupon"])
            or coupon_of.get(line.discount["id"])
        )
        and (line.status in ("waiting", "draft") or line.discount["amount"] > 0)
    ]
    for row in sorted(held, key=lambda row: row.state is not State.SPENT):
        if row.state is State.SPENT:
            found = [(line, c) for line, c in unexplained if line.invoice_id == row.invoice]
            if [coupon for _, coupon in found] != [row.coupon]:
                yield f"invoice {row.invoice} does not show the one {row.coupon}% spent on it."
            elif found[0][0].status == "void" and not pending:
                yield f"{row.coupon}% is spent on invoice {row.invoice}, which is void."
        else:
            found = _on_its_way(row, unexplained)
            if row.state is State.ATTACHED and row.subscription_id and not found and not pending:
                yield f"{row.coupon}% is said to be on its way, and Stripe does not show it."
        unexplained = [pair for pair in unexplained if pair not in found]
    for line, coupon in unexplained:
        if line.status in FINALISED:
            yield f"invoice {line.invoice_id} took {coupon}% off, and no reward paid for it."
        elif line.status != "void" and not pending:
            yield f"{coupon}% is waiting on {line.subscription_id}, and no reward stands behind it."


def _on_its_way(row: Row[Any], lines: list[tuple[Line, int]]) -> list[tuple[Line, int]]:
    """A live redemption may be on one invoice that we have yet to see, or on its way to one."""
    fitting = [
        (line, coupon)
        for line, coupon in lines
        if coupon == row.coupon
        and line.status != "void"
        and row.subscription_id in (None, line.subscription_id)
        and not _predates(line, row)
    ]
    billed = [pair for pair in fitting if pair[0].status in FINALISED]
    return billed[:1] or fitting


def _predates(line: Line, row: Row[Any]) -> bool:
    if line.status not in FINALISED:
        return False
    known = select(Invoice.id <= row.after_invoice).where(Invoice.stripe_id == line.invoice_id)
    return bool(db.session.scalar(known))


def _held(*which: ColumnElement[bool]) -> Iterable[Row[Any]]:
    query = (
        select(
            Redemption.id,
            Redemption.user_id,
            Redemption.state,
            Redemption.coupon,
            Redemption.discount_id,
            Redemption.subscription_id,
            Redemption.after_invoice,
            Invoice.stripe_id.label("invoice"),
            Customer.stripe_id.label("customer"),
        )
        .outerjoin_from(Redemption, Invoice)
        .outerjoin(Customer, Customer.user_id == Redemption.user_id)
        .where(Redemption.state.in_(HOLDING), Redemption.coupon > 0, *which)
    )
    return db.session.execute(query, execution_options={"yield_per": BATCH})


def _awaits_the_pass(user_id: int) -> bool:
    """A routine visit booked for later excuses nothing, and nor does work that is stuck."""
    now = clock.now()
    lately = now - timedelta(minutes=settings().overdue_minutes)
    retrying = Customer.failures.between(1, FAILURES_BEFORE_ALERT) & (Customer.due_at > lately)
    busy = Customer.due_at.between(lately, now) | retrying | (Customer.lease_until > lately)
    return bool(db.session.scalar(select(busy).where(Customer.user_id == user_id)))

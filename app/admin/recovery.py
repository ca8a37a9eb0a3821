"""Brings a restored database level with Stripe, which went on billing after the backup was made.

Left alone, the apply pass would spend again the rewards that Stripe has already taken off, under
idempotency keys that it has already seen. Nothing else may run meanwhile. It is safe to repeat.
"""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain

from sqlalchemy import func, select, update

from app.accounts.models import User
from app.admin.actions import logged
from app.billing import checkouts, claims, inbox, mirror, stamps
from app.billing.client import Json, listed
from app.billing.customers import ERASED, OWNER
from app.billing.models import Customer
from app.contributions import settlement, top_ups
from app.core import clock, facts
from app.core.alerts import alert
from app.core.database import db, insert
from app.referrals import lost_decisions, validation
from app.rewards import lost_redemptions
from app.rewards.models import Redemption
from jobs import runner

# Far more ids than can have been used after the last one that Stripe shows.
UNSEEN_IDS = 100_000


def recover() -> Counter[str]:
    customers = _our_customers()
    outcomes = _forget_checkouts_and_keys({found["id"] for _, found in customers})
    outcomes += _find_lost_customers(customers)
    # With no process running, every lease in the backup is a dead one's.
    claims.mark_due(Customer.lease_until.is_not(None))
    db.session.execute(update(Customer).values(lease_until=None, lease_token=None))
    inbox.sweep()
    due = select(Customer.user_id).where(Customer.due_at <= clock.now())
    changed = db.session.scalars(due).all()
    for user_id in changed:
        with claims.holding(user_id) as claim:
            if claim.customer.stripe_id:
                mirror.refresh(claim, with_invoices=True)
    # Rewards are earned again first, so that only those whose cause was lost are made good.
    for job in (settlement.JOB, validation.JOB):
        runner.run_alone(job)
    for user_id in changed:
        with claims.holding(user_id) as claim:
            if claim.customer.stripe_id:
                earn_again = partial(_earn_again, user_id, stamps.rewards_named(claim.stripe_id))
                outcomes += lost_redemptions.write_back(claim, earn_again)
    with logged(None, "Recovered", "the database", "A backup was restored"):
        return outcomes


def _earn_again(user_id: int, named: Iterator[stamps.Named]) -> bool:
    """What an operator's approval or dismissal had granted, and repeating it would grant twice."""
    return any(
        lost_decisions.validate_again(origin) or top_ups.pay_again(user_id, origin, percent)
        for origin, percent in named
    )


def _forget_checkouts_and_keys(ours: set[str]) -> Counter[str]:
    """Expire the checkouts that we have no record of, and never use a redemption's id twice."""
    outcomes: Counter[str] = Counter()
    known = set(db.session.scalars(select(Redemption.checkout_session_id)))
    highest = db.session.scalar(select(func.max(Redemption.id))) or 0
    for found in chain(listed("checkout/sessions"), listed("subscriptions", status="all")):
        stamp = found["metadata"].get(stamps.STAMP, "")
        if found["customer"] in ours and stamp.isdecimal():
            highest = max(highest, int(stamp))
            if found["status"] == "open" and found["id"] not in known:
                checkouts.expire(found["id"])
                outcomes["checkouts expired"] += 1
    _continue_after("redemptions", highest)
    return outcomes


def _find_lost_customers(customers: list[tuple[int, Json]]) -> Counter[str]:
    """Someone who first went to checkout after the backup may be paying, with no row here."""
    outcomes: Counter[str] = Counter()
    for user_id, found in customers:
        user, customer = db.session.get(User, user_id), db.session.get(Customer, user_id)
        if customer and customer.stripe_id:
            if customer.stripe_id == found["id"] and customer.email and _is_erased(found):
                alert(f"erased:{user_id}", f"User {user_id} seems to have deleted their account.")
            continue
        if user is None:
            db.session.add(user := _account_from(found, user_id))
            db.session.flush()
            outcomes["accounts remade"] += 1
        values = {"stripe_id": found["id"], "livemode": found["livemode"], "email": user.email}
        row = insert(Customer).values(user_id=user_id, **values)
        db.session.execute(row.on_conflict_do_update(index_elements=["user_id"], set_=values))
        claims.mark_due(Customer.user_id == user_id, invoices_changed=True)
        outcomes["customers found"] += 1
    _continue_after("users", db.session.scalar(select(func.max(User.id))) or 0)
    return outcomes


def _is_erased(customer: Json) -> bool:
    return customer["email"] in (None, "", ERASED)


def _account_from(customer: Json, user_id: int) -> User:
    """Only a confirmed address can check out. Its owner gets back in by a password reset."""
    email, since = customer["email"], clock.at(customer["created"])
    if _is_erased(customer):
        return User(id=user_id, active=False, created_at=since, deleted_at=clock.now())
    if db.session.scalar(select(User.id).where(User.email == email)):
        message = f"User {user_id} pays at Stripe under an address that an older account has."
        alert(f"address:{user_id}", message)
        email = None
    return User(id=user_id, email=email, created_at=since, confirmed_at=since)


def _our_customers() -> list[tuple[int, Json]]:
    """Newest first, with the user that each was made for."""
    installation, ours = facts.read(facts.INSTALLATION), []
    for customer in listed("customers"):
        made_by, _, user_id = customer["metadata"].get(OWNER, "").partition(":")
        if made_by == installation:
            ours.append((int(user_id), customer))
    return ours


def _continue_after(table: str, highest: int) -> None:
    sequence = func.pg_get_serial_sequence(table, "id")
    db.session.execute(select(func.setval(sequence, highest + UNSEEN_IDS)))
    db.session.commit()

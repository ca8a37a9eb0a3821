"""One process at a time works on a customer, under a lease that outlives no dead process.

A lease is a committed row and not a lock, so nothing in the database is held while Stripe is
called. It covers reading as well as writing: two overlapping readers could store the older answer.
"""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, and_, case, func, literal, select, update

from app.billing.models import Customer
from app.core import clock
from app.core.database import UtcDateTime, db, insert
from app.core.errors import Refusal
from app.core.leases import lease_end, take_first
from app.core.prepared import Prepared

WAIT_SECONDS = 8

_WAITING = select(func.min(Customer.due_at)).where(Customer.lease_until.is_(None))
_LEASED = select(func.min(Customer.lease_until)).where(Customer.lease_until.is_not(None))
_NEXT_DUE = Prepared(select(_WAITING.scalar_subquery(), _LEASED.scalar_subquery()))


class LeaseLost(Exception):
    """We stalled for so long that another process has taken the customer over."""


@dataclass(frozen=True)
class Claim:
    user_id: int
    token: str

    @property
    def customer(self) -> Customer:
        return db.session.get_one(Customer, self.user_id)

    @property
    def stripe_id(self) -> str:
        """For code that runs once Stripe knows the customer."""
        stripe_id = self.customer.stripe_id
        assert stripe_id is not None
        return stripe_id

    def commit(self) -> None:
        """Commit and renew the lease, provided that it is still ours."""
        if not self._update(lease_until=lease_end()):
            db.session.rollback()
            raise LeaseLost
        db.session.commit()

    def release(self, *, again_at: datetime | None = None, failed: bool = False) -> None:
        db.session.rollback()
        self._update(
            lease_until=None,
            lease_token=None,
            failures=Customer.failures + 1 if failed else 0,
            due_at=_sooner(again_at) if again_at else Customer.due_at,
        )
        db.session.commit()

    def _update(self, **values: object) -> bool:
        ours = (Customer.user_id == self.user_id) & (Customer.lease_token == self.token)
        statement = update(Customer).where(ours).values(**values).returning(Customer.user_id)
        return (
            db.session.scalar(statement, execution_options={"synchronize_session": False})
            is not None
        )


def mark_due(which: ColumnElement[bool], *, invoices_changed: bool = False) -> None:
    """Ask for the apply pass to visit these customers. The caller commits."""
    changes = Customer.invoice_changes + int(invoices_changed)
    statement = (
        update(Customer).where(which).values(due_at=_sooner(clock.now()), invoice_changes=changes)
    )
    db.session.execute(statement, execution_options={"synchronize_session": False})


def next_due() -> datetime | None:
    return min(filter(None, _NEXT_DUE.rows()[0]), default=None)


def claim_next(*only: ColumnElement[bool]) -> Claim | None:
    """Take a customer whose work was orphaned, or else the one who fell due last.

    Last, so that someone who has just paid does not wait behind a whole month's settlement.
    """
    now = clock.now()
    orphaned = and_(Customer.lease_until <= now, *only)
    waiting = and_(Customer.due_at <= now, Customer.lease_until.is_(None), *only)
    return _claim(orphaned, Customer.lease_until) or _claim(waiting, Customer.due_at.desc())


@contextmanager
def holding(user_id: int) -> Iterator[Claim]:
    """Hold one customer outside the apply pass, waiting a little if it has them."""
    db.session.execute(insert(Customer).values(user_id=user_id).on_conflict_do_nothing())
    deadline = time.monotonic() + WAIT_SECONDS
    while not (claim := _claim(Customer.user_id == user_id)):
        if time.monotonic() >= deadline:
            raise Refusal("busy", "We are updating your billing. Try again in a moment.", 503)
        time.sleep(0.05)
    # Taking the claim cleared whatever was due, so the pass looks again afterwards.
    try:
        yield claim
    except Exception:
        claim.release(again_at=clock.now())
        raise
    claim.release(again_at=clock.now())


def _claim(which: ColumnElement[bool], *order: object) -> Claim | None:
    """Clearing `due_at` here means that whatever happens during the lease makes it due anew."""
    token = secrets.token_hex(8)
    lease = {"lease_until": lease_end(), "lease_token": token, "due_at": None}
    user_id = take_first(Customer.user_id, which & _is_free(), order, **lease)
    return None if user_id is None else Claim(user_id, token)


def _is_free() -> ColumnElement[bool]:
    return Customer.lease_until.is_(None) | (Customer.lease_until <= clock.now())


def _sooner(moment: datetime) -> ColumnElement[datetime | None]:
    later = Customer.due_at.is_(None) | (Customer.due_at > moment)
    return case((later, literal(moment, UtcDateTime)), else_=Customer.due_at)

"""What an operator sees and decides. Each action commits, and works while the jobs are paused."""

from collections import defaultdict
from dataclasses import dataclass
from typing import TypeVar

from sqlalchemy import Select, func, select

from app.billing.client import stripe_errors_refused
from app.core.database import db, lock
from app.core.errors import Refusal
from app.core.settings import settings
from app.referrals import checks, decisions, evidence, vouchers
from app.referrals.models import Decider, Decision, Referral, State, Voucher
from app.referrals.vouchers import Held
from app.rewards import ledger

SHOWN = 100
NEEDS_OPERATOR = Referral.state.in_((State.WAITING, State.MISSED))

Row = TypeVar("Row", Referral, Voucher)


@dataclass(frozen=True)
class Case:
    referral: Referral
    # Newest first.
    decisions: list[Decision]


def queue(limit: int = SHOWN) -> list[Case]:
    """The referrals that wait for an operator or were missed, oldest payment first."""
    query = select(Referral).where(NEEDS_OPERATOR).order_by(Referral.paid_at, Referral.id)
    return _cases(query.limit(limit))


def queue_length() -> int:
    return db.session.execute(select(func.count()).where(NEEDS_OPERATOR)).scalar_one()


def referrals_of(user_id: int, limit: int = SHOWN) -> list[Case]:
    """The referral by which a user joined, then those that they sponsor, newest first."""
    joined = Referral.referee_id == user_id
    query = select(Referral).where(joined | (Referral.sponsor_id == user_id))
    return _cases(query.order_by(joined.desc(), Referral.id.desc()).limit(limit))


def vouchers_of(user_id: int) -> list[Held]:
    return vouchers.held_by(user_id, ledger.standings(user_id))


def approve(referral_id: int, reason: str) -> None:
    """Reward a referral whatever the checks say. They run on a fresh reading, for the record."""
    reason, referral = _required(reason), _find(Referral, referral_id)
    if referral.invoice_id is None:
        raise Refusal("no_payment", "The referee has not paid, so there is nothing to reward.", 409)
    with stripe_errors_refused():
        methods = evidence.read_stripe(referral)
    decisions.hold(referral, methods)
    if referral.validated_at:
        raise _already("This referral has been rewarded, and a referee validates only once.")
    found = evidence.gather(referral, methods)
    results = checks.run_checks(found, settings().referrals_without_fingerprint)
    decision = Decision(
        outcome=State.VALIDATED, decider=Decider.OPERATOR, reason=reason, checks=results
    )
    decisions.carry_out(referral, decision)
    db.session.commit()


def refuse(referral_id: int, reason: str) -> None:
    """Close a referral. If it was rewarded, what is unspent of both rewards is withdrawn."""
    reason, referral = _required(reason), _find(Referral, referral_id)
    decisions.hold(referral)
    if referral.state is State.REFUSED:
        raise _already("This referral has already been refused.")
    decision = decisions.without_checks(referral, State.REFUSED, Decider.OPERATOR, reason)
    decisions.carry_out(referral, decision)
    db.session.commit()


def delete_voucher(voucher_id: int, reason: str) -> None:
    """Withdraw what is unspent of a voucher, for good. Its owner sees the reason."""
    reason, voucher = _required(reason), _find(Voucher, voucher_id)
    lock("user", voucher.user_id)
    if voucher.deleted_at:
        raise _already("This voucher has already been deleted.")
    vouchers.delete(voucher, reason)
    db.session.commit()


def _cases(query: Select[Referral]) -> list[Case]:
    referrals = db.session.scalars(query).all()
    theirs = select(Decision).where(Decision.referral_id.in_(r.id for r in referrals))
    history: dict[int, list[Decision]] = defaultdict(list)
    for decision in db.session.scalars(theirs.order_by(Decision.id.desc())):
        history[decision.referral_id].append(decision)
    return [Case(referral, history[referral.id]) for referral in referrals]


def _find(model: type[Row], row_id: int) -> Row:
    if row := db.session.get(model, row_id):
        return row
    name = model.__name__.lower()
    raise Refusal(f"no_such_{name}", f"There is no such {name}.", 404)


def _required(reason: str) -> str:
    if not reason.strip():
        raise Refusal("reason_required", "Give a reason.")
    return reason.strip()


def _already(message: str) -> Refusal:
    """Also lets go of the locks."""
    db.session.rollback()
    return Refusal("already_decided", message, 409)

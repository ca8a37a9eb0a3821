from sqlalchemy import Select, delete, select, update

from app.core.database import db, lock
from app.referrals import decisions, oversight, vouchers
from app.referrals.models import Decider, Decision, Referral, ReferralCode, State
from app.referrals.overview import progress_of
from app.referrals.sponsors import referral_of

# The other checks would tell a referee about someone else's account or card.
OWN_CHECKS = ("subscription", "invoice", "referee")
OPEN = (State.SIGNED_UP, State.PENDING, State.WAITING, State.MISSED)
DELETED = "The account was deleted."


def export(user_id: int) -> dict[str, object]:
    code = select(ReferralCode.code).where(ReferralCode.user_id == user_id)
    sponsored = select(Referral).where(Referral.sponsor_id == user_id).order_by(Referral.id)
    return {
        "code": db.session.scalar(code),
        "joinedThrough": _own_referral(user_id),
        "sponsored": [_shown(r, r.sponsor_percent) for r in db.session.scalars(sponsored)],
        "vouchers": [
            {"tier": held.voucher.tier, "earnedAt": held.voucher.created_at, "status": held.status}
            for held in oversight.vouchers_of(user_id)
        ],
    }


def erase(user_id: int) -> None:
    """Referrals name nobody and stay, so that a card pays for only one. The caller commits."""
    lock("user", user_id)
    db.session.execute(delete(ReferralCode).where(ReferralCode.user_id == user_id))
    for voucher in vouchers.owned_by(user_id):
        if not voucher.deleted_at:
            vouchers.delete(voucher, DELETED)
    # An operator's words may name either side.
    by_operator = (Decision.decider == Decider.OPERATOR) & Decision.referral_id.in_(ids_of(user_id))
    db.session.execute(update(Decision).where(by_operator).values(reason="Erased with an account."))
    referral = referral_of(user_id)
    if referral and referral.state in OPEN:
        closed = decisions.without_checks(referral, State.GIVEN_UP, Decider.DELETION, DELETED)
        decisions.carry_out(referral, closed)


def ids_of(user_id: int) -> Select[int]:
    """The referrals that a user is on either side of."""
    theirs = (Referral.sponsor_id == user_id) | (Referral.referee_id == user_id)
    return select(Referral.id).where(theirs)


def _own_referral(user_id: int) -> dict[str, object] | None:
    if not (referral := referral_of(user_id)):
        return None
    checks = [check for check in decisions.last_checks(referral) if check["name"] in OWN_CHECKS]
    shown = _shown(referral, referral.referee_percent)
    return {**shown, "paidAt": referral.paid_at, "lastChecks": checks}


def _shown(referral: Referral, percent: int) -> dict[str, object]:
    progress = progress_of(referral, percent)
    return {
        "joinedAt": progress.joined_at,
        "percent": percent,
        "stage": progress.stage,
        "date": progress.day and progress.day.isoformat(),
    }

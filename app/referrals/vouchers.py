"""Tier vouchers and their uses. Callers hold the owner's lock, and commit."""

from dataclasses import dataclass

from sqlalchemy import func, select

from app.core import clock
from app.core.database import db
from app.core.settings import settings
from app.referrals import letters
from app.referrals.models import VOUCHER_PERCENT, Referral, State, Voucher
from app.rewards import ledger, lost_entries
from app.rewards.ledger import Standing


@dataclass(frozen=True)
class Held:
    voucher: Voucher
    # None only between someone deleting it by hand and the next repair.
    use: Standing | None

    @property
    def status(self) -> str:
        if self.use and not self.use.unspent:
            return "consumed"
        if self.voucher.deleted_at:
            return "deleted"
        return "withdrawn" if self.use and self.use.withdrawn else "pending"


def held_by(user_id: int, rewards: list[Standing]) -> list[Held]:
    uses = {reward.origin: reward for reward in rewards}
    return [Held(voucher, uses.get(voucher.origin)) for voucher in owned_by(user_id)]


def owned_by(user_id: int) -> list[Voucher]:
    query = select(Voucher).where(Voucher.user_id == user_id).order_by(Voucher.tier)
    return list(db.session.scalars(query))


def validated_count(sponsor_id: int) -> int:
    theirs = (Referral.sponsor_id == sponsor_id) & (Referral.state == State.VALIDATED)
    return db.session.execute(select(func.count()).where(theirs)).scalar_one()


def issue_earned(sponsor_id: int) -> None:
    """A voucher for each tier reached. A deleted one still stands for its tier."""
    count = validated_count(sponsor_id)
    reached = {tier for tier in settings().voucher_tiers if tier <= count}
    for tier in sorted(reached - {voucher.tier for voucher in owned_by(sponsor_id)}):
        voucher = Voucher(user_id=sponsor_id, tier=tier)
        db.session.add(voucher)
        db.session.flush()
        ledger.grant(sponsor_id, voucher.origin, VOUCHER_PERCENT)
        letters.announce(sponsor_id, voucher.origin, "referral_voucher", tier=tier)


def delete(voucher: Voucher, reason: str) -> None:
    # With no use to withdraw, a coupon that is already on its way would stay on.
    restore_use(voucher)
    ledger.withdraw(voucher.origin, reason)
    voucher.deleted_at, voucher.deletion_reason = clock.now(), reason


def restore_use(voucher: Voucher) -> bool:
    """Give a voucher a use if it has none at all. Returns whether it had none."""
    return lost_entries.restore(
        voucher.user_id, voucher.origin, VOUCHER_PERCENT, voucher.created_at
    )

"""Tier vouchers and their uses. Callers hold the owner's lock, and commit."""

from dataclasses import dataclass

from sqlalchemy import exists, func, select

from app.core import clock
from app.core.database import db
from app.core.settings import settings
from app.referrals import letters
from app.referrals.models import VOUCHER_PERCENT, Referral, State, Voucher
from app.rewards import ledger
from app.rewards.ledger import HOLDING, Standing
from app.rewards.models import Allocation, LedgerEntry, Redemption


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
    """Give a voucher a use if it has none at all. Returns whether it had none.

    Redemptions that drew on the lost use are tied to the new one. Otherwise a free month that is
    on its way, or already spent, would be banked a second time.
    """
    if db.session.scalar(select(exists().where(LedgerEntry.origin == voucher.origin))):
        return False
    ledger.grant(voucher.user_id, voucher.origin, VOUCHER_PERCENT)
    entry_id = db.session.scalar(select(LedgerEntry.id).where(LedgerEntry.origin == voucher.origin))
    left = VOUCHER_PERCENT
    for redemption, short in _short_of_rewards(voucher):
        if redemption.state in HOLDING:
            short = min(short, left)
            left -= short
        if short:
            db.session.add(
                Allocation(redemption_id=redemption.id, entry_id=entry_id, percent=short)
            )
    return True


def _short_of_rewards(voucher: Voucher) -> list[tuple[Redemption, int]]:
    """The owner's redemptions since the voucher that took more than their allocations show."""
    short = Redemption.percent - func.coalesce(func.sum(Allocation.percent), 0)
    query = (
        select(Redemption, short)
        .outerjoin(Allocation)
        .where(Redemption.user_id == voucher.user_id, Redemption.opened_at >= voucher.created_at)
        .group_by(Redemption.id)
        .having(short > 0)
        .order_by(Redemption.id)
    )
    return [(redemption, percent) for redemption, percent in db.session.execute(query)]

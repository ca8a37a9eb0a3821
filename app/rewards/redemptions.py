"""Opening and closing redemptions, under a claim. Each change is committed before the next."""

from collections.abc import Iterator

from sqlalchemy import select

from app.billing import stamps
from app.billing.claims import Claim
from app.core import clock
from app.core.database import db
from app.rewards.decisions import Terms
from app.rewards.ledger import Standing
from app.rewards.models import LIVE, Allocation, Redemption, State
from app.rewards.position import Position


def live_redemption(user_id: int) -> Redemption | None:
    query = select(Redemption).where(Redemption.user_id == user_id, Redemption.state.in_(LIVE))
    return db.session.scalar(query)


def open_redemption(
    claim: Claim,
    position: Position,
    terms: Terms,
    *,
    subscription_id: str | None,
    after_invoice: int | None = None,
    state: State = State.SENDING,
) -> Redemption:
    """Hold the oldest rewards for one coupon, on a subscription or else at a checkout."""
    last_invoice = max((invoice.id for invoice in position.invoices), default=0)
    redemption = Redemption(
        user_id=claim.user_id,
        state=state,
        percent=terms.percent,
        coupon=terms.coupon,
        subscription_id=subscription_id,
        after_invoice=last_invoice if after_invoice is None else after_invoice,
    )
    db.session.add(redemption)
    db.session.flush()
    for reward, share in _shares(position, terms):
        db.session.add(Allocation(redemption_id=redemption.id, entry_id=reward.id, percent=share))
    claim.commit()
    return redemption


def stamp_of(redemption: Redemption, position: Position, terms: Terms) -> dict[str, str]:
    """The newest rewards come first, because those are what a restored backup would lack."""
    rewards = [(reward.origin, reward.percent) for reward, _ in _shares(position, terms)]
    return stamps.stamp(redemption.id, reversed(rewards))


def close(claim: Claim, redemption: Redemption, state: State) -> None:
    redemption.state, redemption.closed_at = state, clock.now()
    claim.commit()


def _shares(position: Position, terms: Terms) -> Iterator[tuple[Standing, int]]:
    wanted = terms.percent
    for reward in position.rewards:
        if share := min(wanted, reward.free):
            yield reward, share
            wanted -= share

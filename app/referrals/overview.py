"""What each side is shown. A sponsor learns a stage and a date, and never why a check failed."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum

from sqlalchemy import func, select

from app.accounts.users import get_user
from app.billing import plan
from app.core import clock
from app.core.database import db
from app.core.settings import settings
from app.referrals import vouchers
from app.referrals.models import Referral, State
from app.referrals.sponsors import referral_of
from app.referrals.vouchers import Held
from app.rewards.outlook import Outlook, outlook

PAGE = 50


class Stage(StrEnum):
    SIGNED_UP = "signed up"
    EXPECTED = "expected"
    CHECKING = "being checked"
    IN_REVIEW = "in review"
    REWARDED = "rewarded"
    NOT_QUALIFIED = "did not qualify"


STAGES = {
    State.SIGNED_UP: Stage.SIGNED_UP,
    State.WAITING: Stage.IN_REVIEW,
    State.MISSED: Stage.IN_REVIEW,
    State.VALIDATED: Stage.REWARDED,
    State.GIVEN_UP: Stage.NOT_QUALIFIED,
    State.REFUSED: Stage.NOT_QUALIFIED,
}


@dataclass(frozen=True)
class Progress:
    stage: Stage
    # When the reward is expected, when checking ends, or when it was rewarded.
    day: date | None
    percent: int
    joined_at: datetime
    first_check_days: int


@dataclass(frozen=True)
class Sponsorship:
    # Friends have numbers, in the order in which they joined, and no names.
    friends: list[tuple[int, Progress]]
    joined: int
    validated: int
    next_tier: int | None
    vouchers: list[Held]
    coming: Outlook


@dataclass(frozen=True)
class Welcome:
    progress: Progress
    # Whether the referee's own subscription is what stands in the way.
    lapsing: bool


def progress_of(referral: Referral, percent: int) -> Progress:
    stage, day = _stage_and_day(referral, clock.now().date())
    return Progress(stage, day, percent, referral.created_at, referral.first_check_days)


def sponsorship(user_id: int, page: int) -> Sponsorship:
    theirs = Referral.sponsor_id == user_id
    joined = db.session.execute(select(func.count()).where(theirs)).scalar_one()
    skipped = min((page - 1) * PAGE, joined)
    newest = select(Referral).where(theirs).order_by(Referral.id.desc()).offset(skipped).limit(PAGE)
    coming, validated = outlook(user_id), vouchers.validated_count(user_id)
    held = vouchers.held_by(user_id, coming.rewards)
    ahead = set(settings().voucher_tiers) - {found.voucher.tier for found in held}
    return Sponsorship(
        friends=[
            (joined - position, progress_of(referral, referral.sponsor_percent))
            for position, referral in enumerate(db.session.scalars(newest), skipped)
        ],
        joined=joined,
        validated=validated,
        next_tier=min((tier for tier in ahead if tier > validated), default=None),
        vouchers=held,
        coming=coming,
    )


def welcome(user_id: int) -> Welcome | None:
    """A referee's own reward, until it is in their bank or can no longer be promised."""
    referral = referral_of(user_id)
    if referral is None or referral.validated_at:
        return None
    undecided = referral.state in (State.SIGNED_UP, State.PENDING)
    if undecided and not get_user(referral.sponsor_id).active:
        return None
    subscription = plan.current_subscription(user_id)
    running = subscription and subscription.status == "active" and subscription.ends_at is None
    lapsing = referral.state is State.PENDING and not running
    return Welcome(progress_of(referral, referral.referee_percent), lapsing)


def _stage_and_day(referral: Referral, today: date) -> tuple[Stage, date | None]:
    if referral.state is not State.PENDING:
        stage = STAGES[referral.state]
        rewarded_at = referral.validated_at if stage is Stage.REWARDED else None
        return stage, rewarded_at.date() if rewarded_at else None
    window = referral.window
    if today <= window.first_day and referral.checked_on is None:
        return Stage.EXPECTED, window.first_day
    if today in window:
        return Stage.CHECKING, window.last_day
    # The morning's run has yet to say whether it is given up or missed.
    return (Stage.NOT_QUALIFIED if referral.had_last_check else Stage.IN_REVIEW), None

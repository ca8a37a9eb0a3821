"""Checks referrals and vouchers against the ledger. Each query sees one instant."""

from collections.abc import Iterator

from sqlalchemy import String, cast, exists, func, literal, select, union_all

from app.accounts.models import User
from app.billing.models import Invoice, Payment
from app.core.database import db
from app.core.settings import settings
from app.referrals.models import (
    REFEREE_ORIGIN,
    SPONSOR_ORIGIN,
    VOUCHER_ORIGIN,
    VOUCHER_PERCENT,
    Referral,
    State,
    Voucher,
)
from app.rewards.models import LedgerEntry

OUR_ORIGINS = f"^({SPONSOR_ORIGIN}|{REFEREE_ORIGIN}|{VOUCHER_ORIGIN}[0-9])"
USE_OF_VOUCHER = VOUCHER_ORIGIN + cast(Voucher.id, String)


def audit_problems() -> list[str]:
    return [*_grant_problems(), *_voucher_problems(), *_unnoticed_payments()]


def _grant_problems() -> Iterator[str]:
    entry, validated = LedgerEntry, Referral.validated_at.is_not(None)
    # A deleted voucher is owed nothing more, so its use may be there or not.
    expected = Voucher.deleted_at.is_(None) | exists().where(entry.origin == USE_OF_VOUCHER)
    sides = (
        (Referral.sponsor_id, SPONSOR_ORIGIN, Referral.sponsor_percent),
        (Referral.referee_id, REFEREE_ORIGIN, Referral.referee_percent),
    )
    rows = union_all(
        select(
            entry.user_id, entry.origin, literal(0).label("earned"), entry.percent.label("granted")
        ).where(entry.origin.regexp_match(OUR_ORIGINS)),
        select(Voucher.user_id, USE_OF_VOUCHER, literal(VOUCHER_PERCENT), literal(0)).where(
            expected
        ),
        *(
            select(user_id, prefix + Invoice.stripe_id, percent, literal(0))
            .join_from(Referral, Invoice)
            .where(validated)
            for user_id, prefix, percent in sides
        ),
    ).subquery()
    reward, sums = (
        (rows.c.user_id, rows.c.origin),
        (func.sum(rows.c.earned), func.sum(rows.c.granted)),
    )
    differing = select(*reward, *sums).group_by(*reward).having(sums[0] != sums[1])
    for user_id, origin, earned, granted in db.session.execute(differing.order_by(*reward)):
        yield f"User {user_id} earned {earned}% as {origin}, but the ledger holds {granted}%."


def _voucher_problems() -> Iterator[str]:
    validations = select(func.count(Referral.validated_at)).where(
        Referral.sponsor_id == Voucher.user_id
    )
    unearned = select(Voucher).where(Voucher.tier > validations.scalar_subquery())
    for voucher in db.session.scalars(unearned):
        yield f"User {voucher.user_id} has voucher {voucher.id} without {voucher.tier} referrals."

    still_owed = (LedgerEntry.origin == USE_OF_VOUCHER) & LedgerEntry.withdrawal_reason.is_(None)
    deleted = select(Voucher).join(LedgerEntry, still_owed).where(Voucher.deleted_at.is_not(None))
    for voucher in db.session.scalars(deleted):
        yield f"User {voucher.user_id}: voucher {voucher.id} is deleted, and its use still stands."

    for tier in settings().voucher_tiers:
        issued = exists().where(Voucher.user_id == User.id, Voucher.tier == tier)
        owed = (
            select(User.id)
            .join(Referral, Referral.sponsor_id == User.id)
            .where(Referral.state == State.VALIDATED, User.deleted_at.is_(None), ~issued)
            .group_by(User.id)
            .having(func.count() >= tier)
        )
        for user_id in db.session.scalars(owed):
            yield f"User {user_id} has reached {tier} referrals, and has no voucher for it."


def _unnoticed_payments() -> Iterator[str]:
    paid = exists().where(Payment.user_id == Referral.referee_id)
    for referral in db.session.scalars(
        select(Referral).where(Referral.state == State.SIGNED_UP, paid)
    ):
        yield f"User {referral.referee_id} has paid, and referral {referral.id} does not know."

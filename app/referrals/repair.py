"""The `repair-vouchers` job. That a voucher exists does not mean that its free month is safe."""

import logging
from collections import Counter
from collections.abc import Iterator

from sqlalchemy import String, cast, func, select

from app.billing import claims
from app.billing.models import Customer, Invoice
from app.core.database import db, lock
from app.core.pauses import must_break_off
from app.referrals import vouchers
from app.referrals.models import VOUCHER_ORIGIN, Voucher
from app.referrals.reports import Report, attempt, tally
from app.rewards.models import Allocation, LedgerEntry, Redemption, State

JOB = "repair-vouchers"

log = logging.getLogger(__name__)


def repair_vouchers() -> Counter[str]:
    return tally(
        attempt("voucher", voucher_id, _repair)
        for voucher_id, _ in _open_vouchers()
        if not must_break_off(JOB)
    )


def preview() -> Iterator[Report]:
    return (_report(voucher_id, has_use) for voucher_id, has_use in _open_vouchers())


def _repair(voucher_id: int) -> Report:
    voucher = db.session.get_one(Voucher, voucher_id)
    lock("user", voucher.user_id)
    if voucher.deleted_at:
        return Report("voucher", voucher_id, "overtaken", "It has just been deleted.")
    restored = vouchers.restore_use(voucher)
    if restored:
        log.warning(
            "Voucher %d of user %d had no use, and has one again", voucher_id, voucher.user_id
        )
    # The apply pass is the one writer to Stripe. It returns a use whose invoice or coupon is gone.
    claims.mark_due(Customer.user_id == voucher.user_id, invoices_changed=True)
    return _report(voucher_id, has_use=not restored)


def _report(voucher_id: int, has_use: bool) -> Report:
    if has_use:
        reason = "Its use is not all on paid invoices yet, so Stripe is read again."
        return Report("voucher", voucher_id, "reconciled", reason)
    return Report("voucher", voucher_id, "restored", "It has no use at all, so it is given one.")


def _open_vouchers() -> list[tuple[int, bool]]:
    """With whether each has a use. One spent on an unpaid invoice is open: that may be voided."""
    on_paid_invoices = (
        select(func.coalesce(func.sum(Allocation.percent), 0))
        .join_from(Allocation, Redemption)
        .join(Invoice, Invoice.id == Redemption.invoice_id)
        .where(Allocation.entry_id == LedgerEntry.id)
        .where(Redemption.state == State.SPENT, Invoice.status == "paid")
        .scalar_subquery()
    )
    unfinished = LedgerEntry.withdrawal_reason.is_(None) & (LedgerEntry.percent > on_paid_invoices)
    query = (
        select(Voucher.id, LedgerEntry.id.is_not(None))
        .outerjoin(LedgerEntry, LedgerEntry.origin == VOUCHER_ORIGIN + cast(Voucher.id, String))
        .where(Voucher.deleted_at.is_(None), LedgerEntry.id.is_(None) | unfinished)
        .order_by(Voucher.id)
    )
    return [(voucher_id, has_use) for voucher_id, has_use in db.session.execute(query)]
